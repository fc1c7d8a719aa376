package dev.freshet.server.share;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.partition.Partition;
import dev.freshet.server.sharestate.SharePartitionKey;
import dev.freshet.server.sharestate.StoredState;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogReader;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.protocol.Errors;

/**
 * What a share partition begins with: its stored state, or the error that it has none.
 *
 * <p>A start offset that it has to choose is stored before anything is delivered. Otherwise a crash
 * would move "latest" past records that were promised to the group.
 */
final class Opening {
  private static final String BY_DURATION = "by_duration:";

  private final SharePartitionKey key;
  private final Partition partition;
  private final DeliveryTools tools;

  Opening(SharePartitionKey key, Partition partition, DeliveryTools tools) {
    this.key = key;
    this.partition = partition;
    this.tools = tools;
  }

  /** The future never fails. */
  CompletableFuture<StoredState> state() {
    return tools
        .states()
        .read(key, partition.leaderEpoch())
        .thenCompose(
            stored ->
                stored.error() != Errors.NONE || stored.startOffset() >= 0
                    ? completedFuture(stored)
                    : completedFuture(stored).thenComposeAsync(this::begin, tools.ioPool()))
        .exceptionally(fault -> StoredState.failed(Errors.KAFKA_STORAGE_ERROR));
  }

  private CompletableFuture<StoredState> begin(StoredState blank) {
    if (!partition.knowsCommittedEnd()) {
      return completedFuture(StoredState.failed(Errors.OFFSET_NOT_AVAILABLE));
    }
    long offset;
    try {
      offset = chooseStart(DeliveryRules.of(tools.image().get(), key.groupId()).offsetReset());
    } catch (IOException e) {
      return completedFuture(StoredState.failed(partition.storageError()));
    }
    int epoch = partition.leaderEpoch();
    // Without a count of finished records, a start that was only chosen can be told from progress.
    return tools
        .states()
        .write(key, blank.stateEpoch(), epoch, offset, -1, List.of())
        .thenApply(
            error -> new StoredState(error, blank.stateEpoch(), epoch, offset, 0, List.of()));
  }

  private long chooseStart(String offsetReset) throws IOException {
    Log log = partition.log();
    long endOffset = log.highWatermark().offset();
    if (!offsetReset.startsWith(BY_DURATION)) {
      return offsetReset.equals("earliest") ? log.startOffset() : endOffset;
    }
    Duration age = Duration.parse(offsetReset.substring(BY_DURATION.length()));
    long producersNowMs = tools.clock().wallMs() - tools.clock().aheadMs();
    long sinceMs = Math.max(0, producersNowMs - TimeUnit.MILLISECONDS.convert(age));
    LogReader.Found found = partition.reader().firstAtOrAfter(sinceMs);
    return found == null ? endOffset : Math.min(found.offset(), endOffset);
  }
}
