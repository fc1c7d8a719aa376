package dev.freshet.server.api.acls;

import dev.freshet.server.metadata.Decision;
import dev.freshet.server.metadata.Refusal;
import dev.freshet.server.security.acl.Acl;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Finds what the filters of one DeleteAcls request match, with bounds on the work and on the
 * answer. It starts afresh when the controller decides the request again. The controller's thread
 * owns it.
 */
final class AclSearch {
  private static final int MAX_MATCHES = 100_000;

  /** Well under a second of the controller's time. */
  private static final int MAX_COMPARISONS = 20_000_000;

  private @Nullable Decision decision;
  private List<Acl> all = List.of();
  private Map<String, List<Acl>> byName = Map.of();
  private Map<String, List<Acl>> byPrincipal = Map.of();
  private long matches;
  private long comparisons;

  /** The ACLs that a filter matched when the decision began. */
  List<Acl> find(Decision current, AclFilter filter) throws Refusal {
    if (current != decision) {
      begin(current);
    }
    List<Acl> named =
        filter.exactName() == null ? all : byName.getOrDefault(filter.exactName(), List.of());
    List<Acl> held =
        filter.principal() == null ? all : byPrincipal.getOrDefault(filter.principal(), List.of());
    List<Acl> candidates = named.size() <= held.size() ? named : held;
    comparisons += candidates.size();
    if (comparisons > MAX_COMPARISONS) {
      throw new Refusal(
          Errors.INVALID_REQUEST, "The request has too many broad filters. Send several.");
    }
    List<Acl> found = candidates.stream().filter(filter::matches).toList();
    if (matches + found.size() > MAX_MATCHES) {
      throw new Refusal(
          Errors.INVALID_REQUEST,
          "A request can delete " + MAX_MATCHES + " ACLs at most. Narrow the filters.");
    }
    matches += found.size();
    return found;
  }

  private void begin(Decision current) {
    decision = current;
    all = current.before().access().acls().all();
    byName = all.stream().collect(Collectors.groupingBy(acl -> acl.pattern().name()));
    byPrincipal = all.stream().collect(Collectors.groupingBy(Acl::principal));
    matches = 0;
    comparisons = 0;
  }
}
