package dev.freshet.server.security.acl;

import org.jspecify.annotations.Nullable;

/** What an ACL allows or denies. The codes are those of the wire. */
public enum Operation {
  ALL(2),
  READ(3),
  WRITE(4),
  CREATE(5),
  DELETE(6),
  ALTER(7),
  DESCRIBE(8),
  CLUSTER_ACTION(9),
  DESCRIBE_CONFIGS(10),
  ALTER_CONFIGS(11),
  IDEMPOTENT_WRITE(12),
  CREATE_TOKENS(13),
  DESCRIBE_TOKENS(14),
  TWO_PHASE_COMMIT(15);

  private final byte code;

  Operation(int code) {
    this.code = (byte) code;
  }

  public static @Nullable Operation of(byte code) {
    for (Operation operation : values()) {
      if (operation.code == code) {
        return operation;
      }
    }
    return null;
  }

  public byte code() {
    return code;
  }

  /** Its place in a set of operations, as the authorized-operations fields have it. */
  int bit() {
    return 1 << code;
  }

  static int setOf(Operation... operations) {
    int set = 0;
    for (Operation operation : operations) {
      set |= operation.bit();
    }
    return set;
  }

  /** The set that an ACL allows by allowing this. */
  int allows() {
    return switch (this) {
      case READ, WRITE, DELETE, ALTER -> bit() | DESCRIBE.bit();
      case ALTER_CONFIGS -> bit() | DESCRIBE_CONFIGS.bit();
      default -> denies();
    };
  }

  /** The set that an ACL denies by denying this. A denial implies no other. */
  int denies() {
    return this == ALL ? setOf(values()) : bit();
  }
}
