package dev.freshet.server.security.acl;

import static dev.freshet.server.security.acl.Operation.ALTER;
import static dev.freshet.server.security.acl.Operation.ALTER_CONFIGS;
import static dev.freshet.server.security.acl.Operation.CLUSTER_ACTION;
import static dev.freshet.server.security.acl.Operation.CREATE;
import static dev.freshet.server.security.acl.Operation.CREATE_TOKENS;
import static dev.freshet.server.security.acl.Operation.DELETE;
import static dev.freshet.server.security.acl.Operation.DESCRIBE;
import static dev.freshet.server.security.acl.Operation.DESCRIBE_CONFIGS;
import static dev.freshet.server.security.acl.Operation.DESCRIBE_TOKENS;
import static dev.freshet.server.security.acl.Operation.IDEMPOTENT_WRITE;
import static dev.freshet.server.security.acl.Operation.READ;
import static dev.freshet.server.security.acl.Operation.TWO_PHASE_COMMIT;
import static dev.freshet.server.security.acl.Operation.WRITE;

import org.jspecify.annotations.Nullable;

/** The kinds of thing that ACLs are about. The codes are those of the wire. */
public enum ResourceType {
  TOPIC(2, READ, WRITE, CREATE, DELETE, ALTER, DESCRIBE, DESCRIBE_CONFIGS, ALTER_CONFIGS),
  GROUP(3, READ, DELETE, DESCRIBE, DESCRIBE_CONFIGS, ALTER_CONFIGS),
  CLUSTER(
      4,
      CREATE,
      ALTER,
      DESCRIBE,
      CLUSTER_ACTION,
      DESCRIBE_CONFIGS,
      ALTER_CONFIGS,
      IDEMPOTENT_WRITE),
  TRANSACTIONAL_ID(5, WRITE, DESCRIBE, TWO_PHASE_COMMIT),
  DELEGATION_TOKEN(6, DESCRIBE),
  USER(7, CREATE_TOKENS, DESCRIBE_TOKENS);

  /** The name of the one resource of type {@link #CLUSTER}. */
  public static final String CLUSTER_NAME = "kafka-cluster";

  private final byte code;
  private final int operations;

  ResourceType(int code, Operation... operations) {
    this.code = (byte) code;
    this.operations = Operation.setOf(operations);
  }

  public static @Nullable ResourceType of(byte code) {
    for (ResourceType type : values()) {
      if (type.code == code) {
        return type;
      }
    }
    return null;
  }

  public byte code() {
    return code;
  }

  /** The operations that mean something for this type, one bit for each code. */
  public int operations() {
    return operations;
  }
}
