package dev.freshet.server.metadata;

import java.util.Comparator;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Where this broker's logs end, for choosing the longest when no replica is trusted. */
@FunctionalInterface
public interface LogPositions {
  /** Null if the log is not here or is offline. Called from any thread, and must not block. */
  @Nullable Position of(Uuid topicId, int partition);

  /**
   * The end of a log. Of two logs, the greater holds all that was committed of the lesser.
   *
   * @param lastEpoch the leader epoch of its last batch; -1 if it never had one
   * @param whole false if a repair gave up some of its records
   */
  record Position(int lastEpoch, long endOffset, boolean whole) implements Comparable<Position> {
    private static final Comparator<Position> ORDER =
        Comparator.comparingInt(Position::lastEpoch)
            .thenComparingLong(Position::endOffset)
            .thenComparing(Position::whole);

    @Override
    public int compareTo(Position other) {
      return ORDER.compare(this, other);
    }
  }
}
