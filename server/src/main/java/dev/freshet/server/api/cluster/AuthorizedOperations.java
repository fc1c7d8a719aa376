package dev.freshet.server.api.cluster;

/**
 * What a client may do, as bit sets over Kafka's ACL operation codes. With no authorizer that is
 * every operation that applies to the resource.
 */
final class AuthorizedOperations {
  private static final int READ = 1 << 3;
  private static final int WRITE = 1 << 4;
  private static final int CREATE = 1 << 5;
  private static final int DELETE = 1 << 6;
  private static final int ALTER = 1 << 7;
  private static final int DESCRIBE = 1 << 8;
  private static final int CLUSTER_ACTION = 1 << 9;
  private static final int DESCRIBE_CONFIGS = 1 << 10;
  private static final int ALTER_CONFIGS = 1 << 11;
  private static final int IDEMPOTENT_WRITE = 1 << 12;

  private static final int ON_BOTH = CREATE | ALTER | DESCRIBE | DESCRIBE_CONFIGS | ALTER_CONFIGS;
  static final int ON_TOPIC = ON_BOTH | READ | WRITE | DELETE;
  static final int ON_CLUSTER = ON_BOTH | CLUSTER_ACTION | IDEMPOTENT_WRITE;

  private AuthorizedOperations() {}
}
