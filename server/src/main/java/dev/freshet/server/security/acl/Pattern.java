package dev.freshet.server.security.acl;

/**
 * The resources that an ACL is about: one by its name, all whose names start with a prefix, or with
 * the literal name {@code *} all of a type.
 */
public record Pattern(ResourceType type, String name, boolean prefixed) {
  private static final String WILDCARD = "*";

  boolean isWildcard() {
    return !prefixed && name.equals(WILDCARD);
  }

  public boolean covers(String resourceName) {
    return isWildcard() || (prefixed ? resourceName.startsWith(name) : resourceName.equals(name));
  }
}
