package dev.freshet.server.api.records;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.config.ReplicationSettings;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.partition.FollowerReport;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.replication.CleanedOffsetField;
import dev.freshet.server.replication.Throttle;
import dev.freshet.server.runtime.Clock;
import dev.freshet.storage.log.LeaderEpochs;
import dev.freshet.storage.log.Log;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.jspecify.annotations.Nullable;

/** What a leader does for a follower's Fetch beyond reading. The monitor guards who is waiting. */
final class FollowerFetches {
  private final Supplier<MetadataImage> image;
  private final Throttle throttle;
  private final Map<Integer, PendingFetch> latest = new HashMap<>();
  private final Set<Integer> inAHurry = new HashSet<>();

  FollowerFetches(Supplier<MetadataImage> image, Clock clock) {
    this.image = image;
    throttle =
        new Throttle(
            () -> image.get().brokerConfig().get(ReplicationSettings.LEADER_THROTTLED_RATE), clock);
  }

  /** The broker from which a fetch comes; null unless it has shown the epoch that only it knows. */
  @Nullable BrokerImage senderOf(FetchTerms terms) {
    BrokerImage broker = terms.brokerEpoch() > 0 ? image.get().broker(terms.replicaId()) : null;
    return broker != null && broker.epoch() == terms.brokerEpoch() ? broker : null;
  }

  boolean mayFollow(Partition partition, FetchTerms terms) {
    return partition.leadership() != null
        && senderOf(terms) != null
        && partition.image().replicas().contains(terms.replicaId());
  }

  /**
   * Whether a follower's last epoch is older than any that the leader remembers, so that nothing
   * shows whether the logs agree. Only one that was in sync is known to.
   */
  static boolean isBeyondRecall(Partition partition, FetchTarget target, FetchTerms terms) {
    Log log = partition.log();
    List<LeaderEpochs.Start> starts = log.epochs().starts();
    return target.lastFetchedEpoch() >= 0
        && (starts.isEmpty() || starts.get(0).epoch() > target.lastFetchedEpoch())
        && log.firstOffset() > 0
        && !partition.image().isr().contains(terms.replicaId())
        && !partition.image().eligible().contains(terms.replicaId());
  }

  /** Takes note of how far a follower is, whose log agrees with the leader's. */
  void accept(Partition partition, FetchTarget target, FetchTerms terms, PartitionData answer)
      throws IOException {
    BrokerImage sender = senderOf(terms);
    if (sender != null) {
      requireNonNull(partition.leadership())
          .accept(
              new FollowerReport(
                  sender, target.offset(), target.startOffset(), target.cleanedOffset()));
    }
    CleanedOffsetField.write(answer, partition.log().cleanedEverywhere());
  }

  /** Whether a follower gets no records for now. */
  boolean holdsBack(Partition partition, FetchTerms terms) {
    return isThrottled(partition, terms) && !throttle.isOpen();
  }

  void sending(Partition partition, FetchTerms terms, int sizeBytes) {
    if (isThrottled(partition, terms)) {
      throttle.charge(sizeBytes);
    }
  }

  private static boolean isThrottled(Partition partition, FetchTerms terms) {
    PartitionImage state = partition.image();
    return !state.isr().contains(terms.replicaId())
        && partition
            .settings()
            .throttledLeaders()
            .includes(partition.log().id().partition(), state.leader());
  }

  /**
   * Takes note of a fetch that is about to start. An empty one means that its sender has more to
   * ask for, and ends the wait of its other one, even if it has overtaken that.
   */
  synchronized void arriving(PendingFetch fetch, boolean empty, FetchTerms terms) {
    if (senderOf(terms) == null) {
      return;
    }
    if (!empty) {
      latest.put(terms.replicaId(), fetch);
      if (inAHurry.remove(terms.replicaId())) {
        fetch.cutShort();
      }
    } else {
      PendingFetch other = latest.remove(terms.replicaId());
      if (other != null) {
        other.cutShort();
      }
      inAHurry.add(terms.replicaId());
    }
  }
}
