package dev.freshet.server.security.acl;

import org.jspecify.annotations.Nullable;

/**
 * Allows or denies one operation on some resources.
 *
 * @param principal such as {@code User:alice}; {@code User:*} is every principal
 * @param host an address, a range such as {@code 10.0.0.0/8}, or {@code *}
 */
public record Acl(
    Pattern pattern, String principal, String host, Operation operation, boolean allows) {
  /** Says why it cannot be stored, or gives null. */
  public @Nullable String flaw() {
    if (pattern.name().isEmpty()) {
      return "A resource's name cannot be empty.";
    }
    if (pattern.type() == ResourceType.CLUSTER
        && !pattern.name().equals(ResourceType.CLUSTER_NAME)) {
      return "The cluster's resource name must be " + ResourceType.CLUSTER_NAME + ".";
    }
    if (!principal.contains(":")) {
      return "A principal needs a type and a name, as in User:alice.";
    }
    if (host.isEmpty() || (host.contains("/") && !Hosts.canMatch(host))) {
      return "A host must be *, an address, or a range such as 10.0.0.0/8.";
    }
    return null;
  }
}
