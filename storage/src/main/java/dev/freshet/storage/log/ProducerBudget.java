package dev.freshet.storage.log;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bounds the heap that all logs together spend on remembering producers. Any thread may use it; the
 * monitor lets one review run at a time.
 *
 * <p>Logs report only growth. After each sixteenth of the share, a review counts what there really
 * is. Past the limit, the producers that wrote longest ago expire early. One that is forgotten
 * could have a retry stored twice, so well before that reaches any that may still retry, the budget
 * is {@linkplain #isCrowded crowded} and new producers should wait.
 */
public final class ProducerBudget {
  /** The default of a producer's {@code delivery.timeout.ms}. */
  static final long RETRY_WINDOW_MS = 120_000;

  private static final long WARNING_INTERVAL_MS = 60_000;

  /** A recovery gives all that it replays the same time of use. */
  private static final Comparator<ProducerState> OLDEST_FIRST =
      Comparator.comparingLong(ProducerState::lastUsedMs)
          .thenComparingLong(ProducerState::lastTimestamp)
          .thenComparingLong(ProducerState::producerId);

  private static final Logger LOG = LoggerFactory.getLogger(ProducerBudget.class);

  private final long shareBytes;
  private final Supplier<List<Log>> logs;
  private final Set<Producers> recovering = ConcurrentHashMap.newKeySet();
  private final AtomicLong bytesUntilReview;
  private volatile Executor reviewer = Runnable::run;
  private volatile long crowdedUntilMs = Long.MIN_VALUE;
  private volatile @Nullable Neighbours neighbours;

  /** What the last review left in use. */
  private volatile long countedBytes;

  private long quietUntilMs = Long.MIN_VALUE;

  /** The others who use the heap. */
  public interface Neighbours {
    /** Tells them that the producers take so much more, or less. */
    void add(long bytes);

    /** How much more the producers may take; negative if they should give some back. */
    long roomBytes();
  }

  public ProducerBudget(long shareBytes, Supplier<List<Log>> logs) {
    this.shareBytes = shareBytes;
    this.logs = logs;
    this.bytesUntilReview = new AtomicLong(bytesBetweenReviews());
  }

  /** Until this is called, a review holds up the append that causes it. */
  public void reviewOn(Executor executor) {
    reviewer = executor;
  }

  /** From now on the limit is what the others leave, but at least an eighth of the share. */
  public synchronized void shareHeapWith(Neighbours others) {
    neighbours = others;
    others.add(countedBytes);
  }

  /** For when the neighbours have grown. Does not wait for the review. */
  public void shrinkIfOverdrawn() {
    if (countedBytes > limitBytes()) {
      recount();
    }
  }

  /** For when producers have expired, which logs do not report. Does not wait for the review. */
  public void recount() {
    if (countedBytes > 0 && bytesUntilReview.getAndUpdate(left -> Math.min(left, 0)) > 0) {
      reviewer.execute(this::reviewWhileDue);
    }
  }

  /**
   * For when the heap is filling: those that can no longer retry expire, unless all take little.
   */
  public void expireIdle(long nowMs) {
    if (countedBytes > leastLimitBytes()) {
      logs.get().forEach(log -> log.producers().expire(nowMs - RETRY_WINDOW_MS));
      recount();
    }
  }

  private long leastLimitBytes() {
    return shareBytes / 8;
  }

  private long limitBytes() {
    Neighbours others = neighbours;
    return others == null
        ? shareBytes
        : Math.max(leastLimitBytes(), Math.min(shareBytes, countedBytes + others.roomBytes()));
  }

  private long bytesBetweenReviews() {
    return Math.max(1, shareBytes / 16);
  }

  /** Whether the producers that may still retry leave little room for more. */
  public boolean isCrowded(long nowMs) {
    return nowMs < crowdedUntilMs;
  }

  /** Takes in what an append has added to a log's producers. Does not wait for a review. */
  void noteAppend(Producers producers) {
    long bytes = producers.takeGrowthBytes();
    if (bytes > 0) {
      long left = bytesUntilReview.addAndGet(-bytes);
      if (left <= 0 && left + bytes > 0) {
        reviewer.execute(this::reviewWhileDue);
      }
    }
  }

  /**
   * Takes in what a recovery has added, which can be all that ever expired or was forgotten. It
   * waits for a review, since hundreds of recoveries side by side would outrun one.
   */
  void noteRecovery(Producers producers) {
    long bytes = producers.takeGrowthBytes();
    if (bytes > 0) {
      recovering.add(producers);
      if (bytesUntilReview.addAndGet(-bytes) <= 0) {
        reviewWhileDue();
      }
    }
  }

  /** Decodes one snapshot at a time, for the same reason. Null if a crash left it unfinished. */
  synchronized @Nullable Producers restore(byte[] snapshot) {
    Producers producers = ProducerSnapshot.decode(snapshot);
    if (producers != null) {
      noteRecovery(producers);
    }
    return producers;
  }

  void endRecovery(Producers producers) {
    recovering.remove(producers);
  }

  /** What grows during a review counts toward the next. */
  private synchronized void reviewWhileDue() {
    for (long left = bytesUntilReview.get(); left <= 0; ) {
      long growthBytes = review(limitBytes()) - countedBytes;
      countedBytes += growthBytes;
      Neighbours others = neighbours;
      if (others != null) {
        others.add(growthBytes);
      }
      left = bytesUntilReview.addAndGet(bytesBetweenReviews() - left);
    }
  }

  /** Returns the bytes that stay in use. */
  private long review(long limitBytes) {
    long crowdedBytes = limitBytes * 3 / 4;
    Set<Producers> all = new HashSet<>(recovering);
    logs.get().forEach(log -> all.add(log.producers()));
    List<ProducerState> states = new ArrayList<>();
    all.forEach(producers -> states.addAll(producers.all()));
    long usedBytes = states.stream().mapToLong(ProducerState::heapBytes).sum();
    if (usedBytes < crowdedBytes) {
      crowdedUntilMs = Long.MIN_VALUE;
      return usedBytes;
    }
    states.sort(OLDEST_FIRST.reversed());
    crowdedUntilMs = atDepth(states, crowdedBytes).lastUsedMs() + RETRY_WINDOW_MS;
    if (usedBytes > limitBytes) {
      ProducerState lastKept = atDepth(states, limitBytes * 7 / 8);
      all.forEach(
          producers -> producers.forget(state -> OLDEST_FIRST.compare(state, lastKept) < 0));
      warnAt(states.get(0).lastUsedMs(), states.size());
      return limitBytes * 7 / 8;
    }
    return usedBytes;
  }

  private void warnAt(long nowMs, int count) {
    if (nowMs >= quietUntilMs) {
      quietUntilMs = nowMs + WARNING_INTERVAL_MS;
      LOG.warn(
          "The partitions remember {} producers between them, more than this heap has room for, so"
              + " those that wrote longest ago expire early. Have programs keep their producers, or"
              + " raise the heap with FRESHET_HEAP_OPTS.",
          count);
    }
  }

  private static ProducerState atDepth(List<ProducerState> newestFirst, long depthBytes) {
    int next = 0;
    for (long bytes = 0; bytes < depthBytes; next++) {
      bytes += newestFirst.get(next).heapBytes();
    }
    return newestFirst.get(next - 1);
  }
}
