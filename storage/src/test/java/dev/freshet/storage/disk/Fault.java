package dev.freshet.storage.disk;

/** What can strike an operation of a {@link SimulatedDisk}. */
public enum Fault {
  /** The process ends, and any part of what was not synced is lost. */
  POWER_CUT,
  /** The process ends. The page cache survives, as unsynced as it was. */
  KILL,
  /** One change fails. If it is a write, a part of it is made. */
  FAILED_CHANGE,
  /** One sync fails. If it is of a file, any part of the unsynced bytes is lost for good. */
  FAILED_SYNC;

  boolean canStrike(Operation operation) {
    return switch (this) {
      case POWER_CUT, KILL -> operation.isChange() || operation.isSync();
      case FAILED_CHANGE -> operation.isChange();
      case FAILED_SYNC -> operation.isSync();
    };
  }
}
