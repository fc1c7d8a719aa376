package dev.freshet.server.api.transactions;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.partition.Producer;
import dev.freshet.server.partition.TransactionEnd;
import dev.freshet.server.runtime.Futures;
import dev.freshet.server.transaction.MarkerChannel;
import dev.freshet.storage.batch.Marker;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData.WritableTxnMarker;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData.WritableTxnMarkerPartitionResult;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData.WritableTxnMarkerResult;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData.WritableTxnMarkerTopicResult;
import org.apache.kafka.common.protocol.Errors;

/**
 * WriteTxnMarkers, with which another broker ends a transaction in partitions that are led here, or
 * an operator aborts one. Version 2 names the transaction version, under which a marker must have a
 * later epoch than the records that it ends.
 */
final class WriteTxnMarkersHandler implements Handler<WriteTxnMarkersRequestData> {
  private final MarkerChannel markers;

  WriteTxnMarkersHandler(MarkerChannel markers) {
    this.markers = markers;
  }

  Api<WriteTxnMarkersRequestData> api() {
    return new Api<>(
        "WriteTxnMarkers",
        27,
        1,
        2,
        1,
        () -> new WriteTxnMarkersRequestData(),
        this,
        () -> WriteTxnMarkersGuard.create());
  }

  @Override
  public CompletableFuture<WriteTxnMarkersResponseData> handle(
      Call call, WriteTxnMarkersRequestData request) {
    List<CompletableFuture<WritableTxnMarkerResult>> results = new ArrayList<>();
    for (WritableTxnMarker asked : request.markers()) {
      results.add(write(asked));
    }
    return Futures.allOf(results).thenApply(new WriteTxnMarkersResponseData()::setMarkers);
  }

  private CompletableFuture<WritableTxnMarkerResult> write(WritableTxnMarker asked) {
    if (asked.producerId() < 0 || asked.producerEpoch() < 0) {
      return completedFuture(result(asked, partition -> Errors.INVALID_REQUEST));
    }
    Set<PartitionRef> partitions = new HashSet<>();
    for (var topic : asked.topics()) {
      topic
          .partitionIndexes()
          .forEach(index -> partitions.add(new PartitionRef(topic.name(), index)));
    }
    var end =
        new TransactionEnd(
            new Producer(asked.producerId(), asked.producerEpoch()),
            new Marker(asked.transactionResult(), asked.coordinatorEpoch()),
            asked.transactionVersion() >= 2);
    return markers
        .write(end, partitions)
        .thenApply(
            failures -> result(asked, partition -> failures.getOrDefault(partition, Errors.NONE)));
  }

  static WritableTxnMarkerResult result(
      WritableTxnMarker asked, Function<PartitionRef, Errors> errors) {
    var result = new WritableTxnMarkerResult().setProducerId(asked.producerId());
    for (var topic : asked.topics()) {
      var answers = new WritableTxnMarkerTopicResult().setName(topic.name());
      result.topics().add(answers);
      for (int index : topic.partitionIndexes()) {
        Errors error = errors.apply(new PartitionRef(topic.name(), index));
        answers
            .partitions()
            .add(
                new WritableTxnMarkerPartitionResult()
                    .setPartitionIndex(index)
                    .setErrorCode(error.code()));
      }
    }
    return result;
  }
}
