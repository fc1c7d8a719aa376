package dev.freshet.server.share.deadletter;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.client.Peers;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.PartitionTools;
import dev.freshet.server.partition.Partitions;
import dev.freshet.storage.batch.BatchRules;
import dev.freshet.storage.batch.BatchValidator;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.batch.Validation;
import dev.freshet.storage.log.AppendResult;
import dev.freshet.storage.log.Origin;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.jspecify.annotations.Nullable;

/** Writes a batch to a partition as a producer with acks=all would, wherever its leader is. */
public final class Courier {
  private static final int PRODUCE_VERSION = 13;
  private static final int TIMEOUT_MS = 30_000;

  private final Partitions partitions;
  private final PartitionTools tools;
  private final @Nullable Peers peers;

  /** A single node has no peers. */
  public Courier(Partitions partitions, PartitionTools tools, @Nullable Peers peers) {
    this.partitions = partitions;
    this.tools = tools;
    this.peers = peers;
  }

  /** Blocks for a local append. The future never fails. */
  CompletableFuture<Errors> write(TopicImage topic, int index, RecordBatch batch) {
    Partition local = partitions.get(topic.id(), index);
    if (local != null) {
      return append(local, batch);
    }
    int leader = topic.partitions().get(index).leader();
    if (peers == null || leader < 0) {
      return completedFuture(Errors.LEADER_NOT_AVAILABLE);
    }
    var records = MemoryRecords.readableRecords(batch.bytes());
    var data = new PartitionProduceData().setIndex(index).setRecords(records);
    var request = new ProduceRequestData().setAcks((short) -1).setTimeoutMs(TIMEOUT_MS);
    request
        .topicData()
        .add(new TopicProduceData().setTopicId(topic.id()).setPartitionData(List.of(data)));
    return peers
        .send(leader, request, PRODUCE_VERSION, new ProduceResponseData(), 2 * TIMEOUT_MS)
        .thenApply(answer -> answer.responses().iterator().next().partitionResponses().get(0))
        .thenApply(answer -> Errors.forCode(answer.errorCode()))
        .exceptionally(failure -> Errors.NETWORK_EXCEPTION);
  }

  private CompletableFuture<Errors> append(Partition partition, RecordBatch batch) {
    BatchRules rules = partition.settings().rules().withClockAhead(tools.clock().aheadMs());
    Validation verdict =
        new BatchValidator(tools.decompressors())
            .validate(batch.bytes(), rules, Integer.MAX_VALUE, tools.clock().wallMs());
    if (!(verdict instanceof Validation.Valid valid)) {
      return completedFuture(Errors.INVALID_RECORD);
    }
    if (!partition.hasEnoughReplicas()) {
      return completedFuture(Errors.NOT_ENOUGH_REPLICAS);
    }
    try {
      return partition.append(valid.batch(), Origin.CLIENT) instanceof AppendResult.Stored stored
          ? partition.awaitHighWatermark(stored.lastOffset() + 1)
          : completedFuture(Errors.RECORD_LIST_TOO_LARGE);
    } catch (IOException e) {
      return completedFuture(partition.storageError());
    }
  }
}
