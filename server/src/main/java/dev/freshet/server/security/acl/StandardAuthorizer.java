package dev.freshet.server.security.acl;

import static dev.freshet.server.config.ConfigException.printable;

import dev.freshet.server.config.AccessSettings;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.RareLog;
import java.net.InetAddress;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Decides as Kafka's authorizer of this name does. A super user may do everything. Anyone else
 * needs an ACL that allows it and none that denies it, unless no ACL at all covers the resource and
 * {@code allow.everyone.if.no.acl.found} is set.
 */
public final class StandardAuthorizer implements Authorizer {
  private final Supplier<Acls> acls;
  private final Set<String> superUsers;
  private final boolean opensUncovered;
  private final RareLog denials;

  public StandardAuthorizer(BrokerConfig config, Supplier<Acls> acls, Clock clock) {
    this.acls = acls;
    superUsers = config.get(AccessSettings.SUPER_USERS);
    opensUncovered = config.get(AccessSettings.ALLOW_EVERYONE_IF_NO_ACL_FOUND);
    denials = new RareLog(LoggerFactory.getLogger(StandardAuthorizer.class), clock);
  }

  @Override
  public Access accessOf(String principal, InetAddress address) {
    return superUsers.contains(principal) ? Access.ALL : new Restricted(principal, address);
  }

  private final class Restricted implements Access {
    private final String principal;
    private final InetAddress address;

    /** Kept while the ACLs stay the same. It is immutable, so threads may race to replace it. */
    private volatile Acls.@Nullable Grants cached;

    Restricted(String principal, InetAddress address) {
      this.principal = principal;
      this.address = address;
    }

    private Acls.Grants grants() {
      Acls current = acls.get();
      Acls.Grants grants = cached;
      if (grants == null || grants.source != current) {
        grants = current.grantsOf(principal, address);
        cached = grants;
      }
      return grants;
    }

    @Override
    public int operationsOn(ResourceType type, String name) {
      return allowedOn(type, name) & type.operations();
    }

    /** Not every operation that can be needed is among those that answers report. */
    @Override
    public boolean may(Operation operation, ResourceType type, String name) {
      return (allowedOn(type, name) & operation.bit()) != 0;
    }

    private int allowedOn(ResourceType type, String name) {
      Acls.Grants grants = grants();
      return opensUncovered && !grants.source.cover(type, name) ? ~0 : grants.allowedOn(type, name);
    }

    @Override
    public boolean attempts(Operation operation, ResourceType type, String name) {
      if (may(operation, type, name)) {
        return true;
      }
      denials.warn(
          () ->
              "Denied %s on %s '%s' to %s at %s"
                  .formatted(
                      operation,
                      type,
                      printable(name),
                      printable(principal),
                      address.getHostAddress()));
      return false;
    }

    @Override
    public boolean mayOnAny(Operation operation, ResourceType type) {
      Acls.Grants grants = grants();
      return (opensUncovered && !grants.source.coverAll(type))
          || grants.allowOnAny(operation, type);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Restricted that
          && principal.equals(that.principal)
          && address.equals(that.address);
    }

    @Override
    public int hashCode() {
      return principal.hashCode() * 31 + address.hashCode();
    }
  }
}
