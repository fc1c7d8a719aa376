package dev.freshet.server.api.cluster;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Guard;
import dev.freshet.server.api.Handler;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.cluster.BrokerRules;
import dev.freshet.server.security.acl.Operation;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.UnregisterBrokerRequestData;
import org.apache.kafka.common.message.UnregisterBrokerResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** UnregisterBroker, which has one version. */
final class UnregisterBrokerHandler implements Handler<UnregisterBrokerRequestData> {
  private final Controller controller;

  UnregisterBrokerHandler(Controller controller) {
    this.controller = controller;
  }

  Api<UnregisterBrokerRequestData> api() {
    return new Api<>(
        "UnregisterBroker",
        64,
        0,
        0,
        0,
        () -> new UnregisterBrokerRequestData(),
        this,
        () -> Guard.onCluster(Operation.ALTER, (request, version, error) -> answer(error, null)));
  }

  @Override
  public CompletableFuture<UnregisterBrokerResponseData> handle(
      Call call, UnregisterBrokerRequestData request) {
    return controller
        .decide(List.of(request.brokerId()), BrokerRules::unregister, false)
        .thenApply(outcomes -> answer(outcomes.get(0).error(), outcomes.get(0).message()));
  }

  private static UnregisterBrokerResponseData answer(Errors error, @Nullable String message) {
    return new UnregisterBrokerResponseData().setErrorCode(error.code()).setErrorMessage(message);
  }
}
