package dev.freshet.server.api.acls;

import static dev.freshet.server.api.acls.Wire.ANY;

import dev.freshet.server.security.acl.Acl;
import dev.freshet.server.security.acl.Operation;
import dev.freshet.server.security.acl.Pattern;
import dev.freshet.server.security.acl.ResourceType;
import org.jspecify.annotations.Nullable;

/** Which ACLs a request means, in the codes of the wire. Text that is null matches any. */
record AclFilter(
    byte type,
    @Nullable String name,
    byte patternType,
    @Nullable String principal,
    @Nullable String host,
    byte operation,
    byte permission) {
  static final String UNKNOWN_CODE =
      "The filter has an unknown resource type, pattern type, operation or permission.";

  boolean isKnown() {
    return (type == ANY || ResourceType.of(type) != null)
        && (operation == ANY || Operation.of(operation) != null)
        && patternType >= ANY
        && patternType <= Wire.PREFIXED
        && permission >= ANY
        && permission <= Wire.ALLOW;
  }

  /** The name that each matching ACL's pattern has, if there is one. */
  @Nullable String exactName() {
    return patternType == Wire.MATCH ? null : name;
  }

  boolean matches(Acl acl) {
    return (type == ANY || type == acl.pattern().type().code())
        && (operation == ANY || operation == acl.operation().code())
        && (permission == ANY || permission == Wire.permissionOf(acl))
        && (principal == null || principal.equals(acl.principal()))
        && (host == null || host.equals(acl.host()))
        && matches(acl.pattern());
  }

  private boolean matches(Pattern pattern) {
    if (patternType == Wire.MATCH) {
      return name == null || pattern.covers(name);
    }
    return (patternType == ANY || patternType == Wire.patternTypeOf(pattern))
        && (name == null || name.equals(pattern.name()));
  }
}
