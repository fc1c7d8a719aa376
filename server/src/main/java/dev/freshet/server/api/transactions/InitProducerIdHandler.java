package dev.freshet.server.api.transactions;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.partition.Producer;
import dev.freshet.server.transaction.Grant;
import dev.freshet.server.transaction.TransactionCoordinator;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.protocol.Errors;

/**
 * InitProducerId. From version 3 a producer can name the id and epoch that it had; without a
 * transactional id it gets a new id all the same. Version 4 knows PRODUCER_FENCED.
 */
final class InitProducerIdHandler implements Handler<InitProducerIdRequestData> {
  private final TransactionCoordinator transactions;

  InitProducerIdHandler(TransactionCoordinator transactions) {
    this.transactions = transactions;
  }

  Api<InitProducerIdRequestData> api() {
    return new Api<>(
        "InitProducerId",
        22,
        0,
        5,
        2,
        () -> new InitProducerIdRequestData(),
        this,
        () -> ProducerGuards.init());
  }

  @Override
  public CompletableFuture<InitProducerIdResponseData> handle(
      Call call, InitProducerIdRequestData request) {
    return init(request)
        .thenApply(
            grant ->
                new InitProducerIdResponseData()
                    .setErrorCode(Fencing.code(grant.error(), call.version() >= 4))
                    .setProducerId(grant.producer().id())
                    .setProducerEpoch(grant.producer().epoch()));
  }

  private CompletableFuture<Grant> init(InitProducerIdRequestData request) {
    boolean isNew = request.producerId() == -1;
    if (isNew != (request.producerEpoch() == -1)) {
      return completedFuture(Grant.failed(Errors.INVALID_REQUEST));
    }
    if (request.transactionalId() == null) {
      return transactions.initWithoutId();
    }
    Producer claimed = isNew ? null : new Producer(request.producerId(), request.producerEpoch());
    return transactions.init(request.transactionalId(), request.transactionTimeoutMs(), claimed);
  }
}
