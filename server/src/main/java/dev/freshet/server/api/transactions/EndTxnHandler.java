package dev.freshet.server.api.transactions;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.partition.Producer;
import dev.freshet.server.transaction.Ending;
import dev.freshet.server.transaction.TransactionCoordinator;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.EndTxnResponseData;

/**
 * EndTxn. Version 2 knows PRODUCER_FENCED. Version 5 is that of transaction version 2: the epoch
 * ends with the transaction, and the answer names the next.
 */
final class EndTxnHandler implements Handler<EndTxnRequestData> {
  private final TransactionCoordinator transactions;

  EndTxnHandler(TransactionCoordinator transactions) {
    this.transactions = transactions;
  }

  Api<EndTxnRequestData> api() {
    return new Api<>(
        "EndTxn", 26, 0, 5, 3, () -> new EndTxnRequestData(), this, () -> ProducerGuards.end());
  }

  @Override
  public CompletableFuture<EndTxnResponseData> handle(Call call, EndTxnRequestData request) {
    short version = call.version();
    var producer = new Producer(request.producerId(), request.producerEpoch());
    return transactions
        .end(request.transactionalId(), producer, new Ending(request.committed(), version >= 5))
        .thenApply(
            grant ->
                new EndTxnResponseData()
                    .setErrorCode(Fencing.code(grant.error(), version >= 2))
                    .setProducerId(grant.producer().id())
                    .setProducerEpoch(grant.producer().epoch()));
  }
}
