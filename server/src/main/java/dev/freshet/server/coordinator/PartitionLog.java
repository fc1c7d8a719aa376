package dev.freshet.server.coordinator;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.partition.CoordinatorAppend;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.PartitionSettings;
import dev.freshet.server.partition.Producer;
import dev.freshet.storage.batch.BatchBuilder;
import dev.freshet.storage.batch.Marker;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.log.Origin;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** A partition of this broker, as a coordinator's log. */
final class PartitionLog implements CoordinatorLog {
  private final Partition partition;
  private final @Nullable Witnesses witnesses;
  private final Environment environment;

  PartitionLog(Partition partition, @Nullable Witnesses witnesses, Environment environment) {
    this.witnesses = witnesses;
    this.partition = partition;
    this.environment = environment;
  }

  @Override
  public int maxBatchBytes() {
    PartitionSettings settings = partition.settings();
    return Math.min(settings.rules().maxBatchBytes(), settings.log().segmentBytes());
  }

  @Override
  public int leaderEpoch() {
    return partition.leaderEpoch();
  }

  @Override
  public boolean isOver() {
    return partition.isOver();
  }

  @Override
  public boolean hasEnoughReplicas() {
    return partition.hasEnoughReplicas();
  }

  @Override
  public CompletableFuture<Errors> confirmLeadership() {
    if (witnesses == null) {
      return completedFuture(Errors.NONE);
    }
    // Below the minimum, a replica outside the in-sync set can be elected.
    return partition.hasEnoughReplicas()
        ? witnesses.confirm(partition.log().id().partition(), partition.image())
        : completedFuture(Errors.COORDINATOR_NOT_AVAILABLE);
  }

  @Override
  public long replay(Visitor visitor) throws IOException {
    return partition.replay(
        (batch, record) -> {
          Marker marker = Marker.in(batch);
          if (marker != null) {
            visitor.visitMarker(batch.producerId(), marker.commit());
          } else {
            Producer producer =
                batch.isTransactional()
                    ? new Producer(batch.producerId(), batch.producerEpoch())
                    : null;
            visitor.visit(requireNonNull(record.key()), record.value(), producer);
          }
        });
  }

  @Override
  public CompletableFuture<CoordinatorAppend> append(Payload payload) {
    return CoordinatorAppend.start(
        partition, batchOf(payload), originOf(payload), environment.pool());
  }

  @Override
  public Errors refusal(Payload payload) {
    return CoordinatorAppend.refusal(partition, batchOf(payload), originOf(payload));
  }

  @Override
  public CompletableFuture<Errors> awaitHighWatermark(long offset) {
    return partition.awaitHighWatermark(offset);
  }

  private RecordBatch batchOf(Payload payload) {
    long nowMs = environment.clock().wallMs();
    if (!(payload instanceof Payload.Records content)) {
      return ((Payload.End) payload).end().toBatch(nowMs);
    }
    Producer producer = content.producer();
    BatchBuilder builder =
        producer == null
            ? new BatchBuilder(nowMs)
            : BatchBuilder.inTransaction(producer.id(), producer.epoch(), nowMs);
    for (EncodedRecord record : content.records()) {
      builder.add(record.key(), record.value());
    }
    return builder.build();
  }

  private static Origin originOf(Payload payload) {
    return payload instanceof Payload.End marker ? marker.end().origin() : Origin.COORDINATOR;
  }
}
