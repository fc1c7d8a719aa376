package dev.freshet.server.api.transactions;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.partition.Producer;
import dev.freshet.server.partition.TransactionGate;
import dev.freshet.server.partition.TransactionGate.Claim;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.message.AddOffsetsToTxnRequestData;
import org.apache.kafka.common.message.AddOffsetsToTxnResponseData;

/** AddOffsetsToTxn, which only the old protocol needs. Version 2 knows PRODUCER_FENCED. */
final class AddOffsetsToTxnHandler implements Handler<AddOffsetsToTxnRequestData> {
  private final TransactionGate transactions;
  private final Supplier<MetadataImage> image;

  AddOffsetsToTxnHandler(TransactionGate transactions, Supplier<MetadataImage> image) {
    this.transactions = transactions;
    this.image = image;
  }

  Api<AddOffsetsToTxnRequestData> api() {
    return new Api<>(
        "AddOffsetsToTxn",
        25,
        0,
        4,
        3,
        () -> new AddOffsetsToTxnRequestData(),
        this,
        () -> ProducerGuards.addOffsets());
  }

  @Override
  public CompletableFuture<AddOffsetsToTxnResponseData> handle(
      Call call, AddOffsetsToTxnRequestData request) {
    var producer = new Producer(request.producerId(), request.producerEpoch());
    PartitionRef partition = OffsetsPartition.of(request.groupId(), image.get());
    return transactions
        .admit(new Claim(request.transactionalId(), producer, Set.of(partition), true, false))
        .thenApply(
            verdict ->
                new AddOffsetsToTxnResponseData()
                    .setErrorCode(Fencing.code(verdict.error(), call.version() >= 2)));
  }
}
