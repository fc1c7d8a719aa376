package dev.freshet.server.partition;

import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.IsrChange;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogEnd;
import dev.freshet.storage.log.LogId;
import dev.freshet.storage.log.LogReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * A leader's view of its followers during one leader epoch. From it follow the high watermark, and
 * the changes of the in-sync set that the leader asks for. The monitor guards it, and nobody is
 * answered under that.
 */
public final class Leadership {
  final OffsetWaiters stored;
  final Watchers appendWatchers = new Watchers();
  private final OffsetWaiters deleted = new OffsetWaiters(0);
  private final int nodeId;
  private final Log log;
  private final LogReader reader;
  private final HighWatermark highWatermark;

  /** An earlier leader may have committed anything below this. */
  private final long epochStartOffset;

  private final Map<Integer, Follower> followers = new TreeMap<>();

  /**
   * The followers that were proposed at this partition epoch. The controller may have admitted
   * them, or may yet, so they count as in sync until the metadata shows a later epoch.
   */
  private final Set<Integer> proposed = new HashSet<>(0);

  private PartitionImage image;
  private volatile boolean enoughReplicas;
  private LogEnd ownEnd;
  private long committedOffset;

  Leadership(
      int nodeId, Log log, LogReader reader, HighWatermark highWatermark, PartitionImage image) {
    this.nodeId = nodeId;
    this.log = log;
    this.reader = reader;
    this.highWatermark = highWatermark;
    this.image = image;
    epochStartOffset = log.end().offset();
    ownEnd = log.highWatermark();
    committedOffset = ownEnd.offset();
    stored = new OffsetWaiters(committedOffset);
  }

  void update(PartitionImage next, int minInSync) {
    synchronized (this) {
      if (next.partitionEpoch() != image.partitionEpoch()) {
        proposed.clear();
      }
      image = next;
      enoughReplicas = next.isr().size() >= minInSync;
      followers.keySet().retainAll(next.replicas());
      for (int replica : next.replicas()) {
        if (replica != nodeId) {
          followers.putIfAbsent(replica, new Follower());
        }
      }
    }
    highWatermark.waiters.refuse(
        enoughReplicas ? Errors.NONE : Errors.NOT_ENOUGH_REPLICAS_AFTER_APPEND);
    commit();
  }

  /** The leader's own log is as durable as the topic asks, up to an end. */
  void storedUpTo(LogEnd end) {
    synchronized (this) {
      ownEnd = end.offset() > ownEnd.offset() ? end : ownEnd;
    }
    stored.advanceTo(end.offset());
    commit();
  }

  /** Takes in a follower's fetch, which costs what a read at its offset does. */
  public void accept(FollowerReport report) throws IOException {
    Follower follower;
    LogEnd known;
    synchronized (this) {
      follower = followers.get(report.broker().nodeId());
      if (follower == null) {
        return;
      }
      known = follower.end();
    }
    boolean moved = known == null || known.offset() != report.endOffset();
    LogEnd located = known == null || moved ? reader.locate(report.endOffset()) : known;
    synchronized (this) {
      follower.accept(report, located, log.end().offset());
    }
    if (moved) {
      commit();
    }
  }

  private void commit() {
    LogEnd committed = decideCommitted();
    if (committed != null) {
      highWatermark.advanceTo(committed);
    }
  }

  /** Below the minimum nothing is committed, so that whoever left the set last can still lead. */
  private synchronized @Nullable LogEnd decideCommitted() {
    if (!enoughReplicas) {
      return null;
    }
    LogEnd lowest = ownEnd;
    for (Map.Entry<Integer, Follower> each : followers.entrySet()) {
      Follower follower = each.getValue();
      if (image.isr().contains(each.getKey())
          || proposed.contains(each.getKey())
          || follower.isJoining()) {
        LogEnd end = follower.end();
        if (end == null) {
          return null;
        }
        lowest = end.offset() < lowest.offset() ? end : lowest;
      }
    }
    committedOffset = Math.max(committedOffset, lowest.offset());
    return lowest;
  }

  /** Lets time pass: for followers that lag, and for those who wait with a timeout. */
  public void elapse(long elapsedMs, MetadataImage metadata) {
    long startOffset = log.startOffset();
    long cleanedOffset = log.marks().cleanedOffset();
    synchronized (this) {
      for (Map.Entry<Integer, Follower> each : followers.entrySet()) {
        Follower follower = each.getValue();
        follower.elapse(elapsedMs, log.end().offset());
        cleanedOffset = Math.min(cleanedOffset, follower.cleanedOffset());
        BrokerImage broker = metadata.broker(each.getKey());
        if (broker != null && broker.isLive()) {
          startOffset = Math.min(startOffset, follower.startOffset());
        }
      }
    }
    log.setCleanedEverywhere(cleanedOffset);
    commit();
    deleted.advanceTo(startOffset);
    deleted.elapse(elapsedMs);
    highWatermark.waiters.elapse(elapsedMs);
  }

  /** What to ask of the controller now, if anything. It may be asked again, or never arrive. */
  public synchronized @Nullable IsrChange propose(MetadataImage metadata, long maxLagMs) {
    boolean differs = !proposed.isEmpty();
    for (Map.Entry<Integer, Follower> each : followers.entrySet()) {
      differs |=
          isInSync(each.getKey(), each.getValue(), metadata, maxLagMs)
              != image.isr().contains(each.getKey());
    }
    if (!differs) {
      return null;
    }
    Map<Integer, Long> isr = new LinkedHashMap<>();
    for (int replica : image.replicas()) {
      Follower follower = followers.get(replica);
      BrokerImage broker = metadata.broker(replica);
      if (broker != null && (follower == null || isInSync(replica, follower, metadata, maxLagMs))) {
        isr.put(replica, broker.epoch());
        if (!image.isr().contains(replica)) {
          proposed.add(replica);
        }
      }
    }
    LogId id = log.id();
    return new IsrChange(
        Uuid.fromString(id.topicId()),
        id.partition(),
        image.leaderEpoch(),
        image.partitionEpoch(),
        isr);
  }

  private boolean isInSync(int replica, Follower follower, MetadataImage metadata, long maxLagMs) {
    return image.isr().contains(replica)
        ? follower.behindMs() <= maxLagMs
        : follower.isJoining()
            && follower.endOffset() >= Math.max(committedOffset, epochStartOffset)
            && follower.isCurrent(metadata.broker(replica));
  }

  /** The in-sync followers that could serve a consumer at an offset. */
  public synchronized List<Integer> followersHolding(long offset) {
    List<Integer> holders = new ArrayList<>();
    for (int replica : image.isr()) {
      Follower follower = followers.get(replica);
      if (follower != null && follower.startOffset() <= offset && offset <= follower.endOffset()) {
        holders.add(replica);
      }
    }
    return holders;
  }

  /** Completes once every live replica has durably deleted the records below an offset. */
  public CompletableFuture<Errors> awaitDeletion(long startOffset, long timeoutMs) {
    return deleted.await(startOffset, timeoutMs);
  }

  boolean hasEnoughReplicas() {
    return enoughReplicas;
  }

  /** Until then, an earlier leader may have shown clients a higher end. */
  boolean hasCommittedEarlierEpochs() {
    return log.highWatermark().offset() >= epochStartOffset;
  }

  void end(Errors error) {
    appendWatchers.fail();
    stored.end(error);
    deleted.end(error);
  }
}
