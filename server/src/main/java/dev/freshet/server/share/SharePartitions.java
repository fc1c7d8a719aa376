package dev.freshet.server.share;

import dev.freshet.server.partition.Partition;
import dev.freshet.server.runtime.Futures;
import dev.freshet.server.runtime.HeapBudget;
import dev.freshet.server.sharestate.SharePartitionKey;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The share partitions that are in use on this broker. Safe for any thread. */
public final class SharePartitions implements AutoCloseable {
  private final Map<SharePartitionKey, SharePartition> byKey = new ConcurrentHashMap<>();
  private final DeliveryCounts counts = new DeliveryCounts();
  private final DeliveryTools tools;

  private final WindowBudget budget;

  /** Its share partitions take about {@code limitBytes} of the heap at most. */
  public SharePartitions(DeliveryTools tools, long limitBytes, HeapBudget heap) {
    budget = new WindowBudget(limitBytes, heap, tools.clock());
    this.tools = tools;
  }

  /**
   * A group's share of a partition that this broker leads. It may still be loading, and is null if
   * there is no room for another.
   */
  public @Nullable SharePartition open(SharePartitionKey key, Partition partition) {
    SharePartition found = find(key);
    if (found != null || !budget.admitsPartition()) {
      return found;
    }
    var made = new SharePartition(key, partition, tools, counts, budget, this::remove);
    found = byKey.putIfAbsent(key, made);
    if (found != null) {
      return found;
    }
    budget.countPartition(key.groupId(), 1);
    made.load();
    return made;
  }

  private void remove(SharePartition ended) {
    byKey.remove(ended.key(), ended);
    budget.countPartition(ended.key().groupId(), -1);
  }

  public @Nullable SharePartition find(SharePartitionKey key) {
    SharePartition found = byKey.get(key);
    if (found != null && found.partition().isOver()) {
      found.end(found.partition().storageError()); // It is about to be told.
      return null;
    }
    return found;
  }

  /** After a jump of the clock: ends the locks that are due, and completes once that is stored. */
  public CompletableFuture<List<Errors>> catchUp() {
    return Futures.allOf(byKey.values().stream().map(SharePartition::catchUp).toList());
  }

  public DeliveryCounts counts() {
    return counts;
  }

  @Override
  public void close() {
    byKey.values().forEach(each -> each.end(Errors.NOT_LEADER_OR_FOLLOWER));
  }
}
