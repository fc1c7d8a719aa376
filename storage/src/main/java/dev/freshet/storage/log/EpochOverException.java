package dev.freshet.storage.log;

import java.io.IOException;

/** An append for a leader epoch that the log has left. Nothing was written. */
public final class EpochOverException extends IOException {
  EpochOverException(LogId id, int leaderEpoch) {
    super("Leader epoch " + leaderEpoch + " of " + id.name() + " is over");
  }
}
