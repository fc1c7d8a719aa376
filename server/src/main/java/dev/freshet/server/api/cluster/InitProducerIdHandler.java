package dev.freshet.server.api.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.metadata.ProducerIds;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.protocol.Errors;

/**
 * InitProducerId. From v3 a producer can name the id and epoch that it had; without a transactional
 * id it gets a new id all the same. v4 and v5 only add errors of transactions.
 */
final class InitProducerIdHandler implements Handler<InitProducerIdRequestData> {
  private static final short NONE = -1;

  private final ProducerIds ids;

  InitProducerIdHandler(ProducerIds ids) {
    this.ids = ids;
  }

  Api<InitProducerIdRequestData> api() {
    return new Api<>("InitProducerId", 22, 0, 5, 2, () -> new InitProducerIdRequestData(), this);
  }

  @Override
  public CompletableFuture<InitProducerIdResponseData> handle(
      Call call, InitProducerIdRequestData request) {
    String transactionalId = request.transactionalId();
    if ("".equals(transactionalId)
        || (request.producerId() == NONE) != (request.producerEpoch() == NONE)) {
      return completedFuture(refuse(Errors.INVALID_REQUEST));
    }
    if (transactionalId != null) {
      // Transactions are not served, and a producer gives up on this error rather than retry.
      return completedFuture(refuse(Errors.UNSUPPORTED_VERSION));
    }
    return ids.next()
        .thenApply(id -> new InitProducerIdResponseData().setProducerId(id))
        .exceptionally(notStored -> refuse(Errors.COORDINATOR_LOAD_IN_PROGRESS));
  }

  private static InitProducerIdResponseData refuse(Errors error) {
    return new InitProducerIdResponseData().setErrorCode(error.code()).setProducerEpoch(NONE);
  }
}
