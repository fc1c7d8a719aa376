package dev.freshet.server.runtime;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The sum of all that clients have made one node remember. Each kind has a share of the heap, but
 * the shares add up to more than all of it, so whatever admits something asks here as well. The
 * rest of the heap is for sessions, compaction, requests and the collector. Any thread may use it.
 */
public final class HeapBudget {
  /** As the heap fills, these are refused one after another. */
  public enum Step {
    /** Producers that can no longer retry give way, before their sheer number refuses anything. */
    IDLE_PRODUCER(42),
    /** A topic, a partition, a group or a transactional id. */
    NEWCOMER(44),
    /** A member of a group that exists, or a wide share window. */
    MEMBER(47),
    /** An offset or a share partition. */
    ENTRY(50),
    /** Producers are not refused but forgotten, which a flood of entries must not cause. */
    PRODUCER(52),
    /** A config, an ACL, a quota or a user, which may be what stops a flood. */
    SETTING(54),
    /** The rebalances and transactions of the clients that are there. */
    UPKEEP(57);

    private final int percent;

    Step(int percent) {
      this.percent = percent;
    }
  }

  private final long heapBytes;
  private final AtomicLong usedBytes = new AtomicLong();
  private final AtomicLong producerBytes = new AtomicLong();
  private volatile @Nullable Runnable whenTight;

  public HeapBudget(long heapBytes) {
    this.heapBytes = heapBytes;
  }

  public long heapBytes() {
    return heapBytes;
  }

  /** Runs a task that does not block after any growth that reaches into the room for upkeep. */
  public void whenTight(Runnable task) {
    whenTight = task;
  }

  /** Never refuses: what is stored is loaded whole. */
  public void add(long bytes) {
    usedBytes.addAndGet(bytes);
    reportGrowth(bytes);
  }

  /** As {@link #add}, for producers, which give way when the heap is tight. */
  public void addProducers(long bytes) {
    producerBytes.addAndGet(bytes);
    reportGrowth(bytes);
  }

  private void reportGrowth(long bytes) {
    Runnable task = whenTight;
    if (bytes > 0 && task != null && !admits(Step.SETTING)) {
      task.run();
    }
  }

  public boolean admits(Step step) {
    return roomBytes(step) > 0;
  }

  /** Negative past the step. */
  public long roomBytes(Step step) {
    // Producers take a moment to give way, above all after a start. A refusal of upkeep in that
    // moment would end a client for good.
    long yieldingBytes = step == Step.UPKEEP ? 0 : producerBytes.get();
    return heapBytes / 100 * step.percent - usedBytes.get() - yieldingBytes;
  }

  /** The cause and the remedy of a refusal. */
  public String shortage() {
    return ("Topics, groups, producers and all else that the broker remembers take about %d MiB"
            + " together, and the rest of its heap of %d MiB is needed for work. Delete what is"
            + " unused, or raise the heap with FRESHET_HEAP_OPTS.")
        .formatted((usedBytes.get() + producerBytes.get()) >> 20, heapBytes >> 20);
  }
}
