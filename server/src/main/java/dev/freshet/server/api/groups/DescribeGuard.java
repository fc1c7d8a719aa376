package dev.freshet.server.api.groups;

import static dev.freshet.server.security.acl.Operation.DESCRIBE;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import dev.freshet.server.api.ItemGuard;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

/**
 * Guards the API that describes groups of some kind, which needs Describe on each group.
 *
 * @param <G> a group in the answer
 */
public final class DescribeGuard<Q extends ApiMessage, A extends ApiMessage, G>
    extends ItemGuard<Q, A, String> {
  private final Function<A, List<G>> getGroups;
  private final BiConsumer<A, List<G>> setGroups;
  private final BiFunction<String, Errors, G> refused;

  public DescribeGuard(
      Function<Q, Collection<String>> groupIds,
      Supplier<A> newAnswer,
      Function<A, List<G>> getGroups,
      BiConsumer<A, List<G>> setGroups,
      BiFunction<String, Errors, G> refused) {
    super(groupIds, newAnswer);
    this.getGroups = getGroups;
    this.setGroups = setGroups;
    this.refused = refused;
  }

  /** This guard, with each group of an answer replaced by what the caller may see of it. */
  public Guard<Q, A> censoringEach(BiFunction<Caller, G, G> censored) {
    return censoring(
        (caller, answer) ->
            setGroups.accept(
                answer,
                getGroups.apply(answer).stream()
                    .map(group -> censored.apply(caller, group))
                    .toList()));
  }

  @Override
  protected Errors check(Caller caller, String groupId) {
    return caller.checkGroup(DESCRIBE, groupId);
  }

  @Override
  protected void addRefusals(A answer, List<Denied<String>> denied) {
    setGroups.accept(answer, joined(getGroups.apply(answer), resultsOf(denied, refused)));
  }
}
