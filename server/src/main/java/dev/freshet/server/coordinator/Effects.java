package dev.freshet.server.coordinator;

import dev.freshet.server.partition.Producer;
import dev.freshet.server.partition.TransactionEnd;
import dev.freshet.server.runtime.Clock;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/** All that a {@link StateMachine} can do to the world, besides answering. */
public interface Effects<R> {
  /**
   * Applies records and queues them for the log, where they land together or not at all.
   *
   * @return false, with nothing changed, if they are too large for one batch, or would add to a
   *     state that has no memory for their {@linkplain RecordCodec#demandOfNew demand}
   */
  boolean write(List<? extends R> records);

  /**
   * As {@link #write}, but starts no sync of its own for a moment, hoping to share that of a later
   * write. An answer that waits for the record does start one.
   */
  boolean writeLazily(R record);

  /** As {@link #write}, within a producer's open transaction. An error means nothing changed. */
  Errors writePending(List<? extends R> records, Producer producer);

  /** As {@link #writePending}, for the marker that ends the transaction. */
  Errors writeMarker(TransactionEnd end);

  /** Whether a record is small enough to be written. */
  boolean hasRoomFor(R record);

  /** Whether the coordinator has memory for more. If not, it logs that it refuses. */
  boolean admits(Demand demand);

  /**
   * Counts heap that no record stands for, or with a negative size gives it back. Unlike the other
   * effects, this may be used while a record is applied.
   */
  void hold(long heapBytes);

  /** Runs a task like an operation, once all that was written so far is safe. */
  void whenSafe(Runnable task);

  /** Runs a task like an operation, unless the state is dropped first. Any thread may call this. */
  void resume(Runnable task);

  /** The leader epoch of the partition, which tells this coordinator from earlier ones. */
  int leaderEpoch();

  /** Milliseconds since the epoch, for timestamps that are stored. */
  long wallMs();

  /** Milliseconds since an arbitrary start, leaving out the time that the broker was stalled. */
  long sessionTimeMs();

  /** Runs a task like an operation, once the session time has advanced by the delay. */
  Clock.Timer schedule(long delayMs, Runnable task);
}
