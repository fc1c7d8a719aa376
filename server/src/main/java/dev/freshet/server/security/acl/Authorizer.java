package dev.freshet.server.security.acl;

import java.net.InetAddress;

/** Tells what a principal may do. */
@FunctionalInterface
public interface Authorizer {
  /** That of a broker without {@code authorizer.class.name}. */
  Authorizer NONE = (principal, address) -> Access.ALL;

  /** The access of a principal in Kafka's form, such as {@code User:alice}. */
  Access accessOf(String principal, InetAddress address);
}
