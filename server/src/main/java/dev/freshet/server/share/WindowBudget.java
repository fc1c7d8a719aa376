package dev.freshet.server.share;

import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.HeapBudget;
import dev.freshet.server.runtime.HeapBudget.Step;
import dev.freshet.server.runtime.RareLog;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.LoggerFactory;

/**
 * The heap that the share partitions of one broker may take together. Half is for the share
 * partitions themselves, each with a narrow window, and half for what windows hold beyond that.
 *
 * <p>Acknowledgements are never refused, and can cut a window into a run for each record. So a
 * record is charged as a run from the moment that it is acquired. Any thread may use it.
 */
final class WindowBudget {
  /** How many records a share partition may have in flight whatever the others hold. */
  static final int NARROW_LOCKS = 8;

  static final int RUN_BYTES = 128;
  static final int PARTITION_BYTES = 1500 + NARROW_LOCKS * RUN_BYTES;

  private final long halfBytes;
  private final HeapBudget heap;
  private final RareLog warnings;
  private final AtomicLong partitionsBytes = new AtomicLong();
  private final AtomicLong runsBytes = new AtomicLong();

  WindowBudget(long limitBytes, HeapBudget heap, Clock clock) {
    this.heap = heap;
    halfBytes = limitBytes / 2;
    warnings = new RareLog(LoggerFactory.getLogger(WindowBudget.class), clock);
  }

  boolean admitsPartition() {
    return hasRoom(
        partitionsBytes, Step.ENTRY, "Share groups' partitions", "further ones deliver nothing");
  }

  boolean admitsWideWindows() {
    return hasRoom(
        runsBytes,
        Step.MEMBER,
        "Share groups' records in flight",
        "they are delivered a few at a time");
  }

  /** With a sign of -1, gives the room back. */
  void countPartition(String groupId, int sign) {
    add(partitionsBytes, sign * (PARTITION_BYTES + 2L * groupId.length()));
  }

  /** Notes a change in the number of runs that one window may come to have. */
  void countRuns(long before, long after) {
    long change = Math.max(after, NARROW_LOCKS) - Math.max(before, NARROW_LOCKS);
    if (change != 0) {
      add(runsBytes, change * RUN_BYTES);
    }
  }

  private void add(AtomicLong usedBytes, long bytes) {
    usedBytes.addAndGet(bytes);
    heap.add(bytes);
  }

  private boolean hasRoom(AtomicLong usedBytes, Step step, String what, String consequence) {
    if (!heap.admits(step)) {
      warnings.warn(
          () -> "%s have no room, so %s. %s".formatted(what, consequence, heap.shortage()));
      return false;
    }
    if (usedBytes.get() < halfBytes) {
      return true;
    }
    warnings.warn(
        () ->
            ("%s fill the %d MiB that this heap has for them, so %s. Stop some share consumers, or"
                    + " raise the heap with FRESHET_HEAP_OPTS.")
                .formatted(what, halfBytes >> 20, consequence));
    return false;
  }
}
