package dev.freshet.server.transaction;

/** Where a transactional id stands. The order gives the codes that the log stores. */
public enum Phase {
  EMPTY("Empty"),
  ONGOING("Ongoing"),
  PREPARE_COMMIT("PrepareCommit"),
  PREPARE_ABORT("PrepareAbort"),
  COMPLETE_COMMIT("CompleteCommit"),
  COMPLETE_ABORT("CompleteAbort");

  private final String label;

  Phase(String label) {
    this.label = label;
  }

  /** The name that clients see. */
  public String label() {
    return label;
  }

  /** Whether it may hold back consumers that read only what is committed. */
  public boolean isOpen() {
    return this == ONGOING || isPrepared();
  }

  /** Whether the outcome is decided, but markers may be missing. */
  public boolean isPrepared() {
    return this == PREPARE_COMMIT || this == PREPARE_ABORT;
  }

  boolean isComplete() {
    return this == COMPLETE_COMMIT || this == COMPLETE_ABORT;
  }
}
