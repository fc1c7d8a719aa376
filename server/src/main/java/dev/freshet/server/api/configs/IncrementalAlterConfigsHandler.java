package dev.freshet.server.api.configs;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.metadata.Controller;
import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.IncrementalAlterConfigsResponseData;
import org.apache.kafka.common.message.IncrementalAlterConfigsResponseData.AlterConfigsResourceResponse;

/**
 * Sets or deletes single configs, or adds to and takes from those that are lists. Version 1 is
 * flexible.
 */
final class IncrementalAlterConfigsHandler {
  private final Controller controller;
  private final StoreCheck stores;

  IncrementalAlterConfigsHandler(Controller controller, StoreCheck stores) {
    this.controller = controller;
    this.stores = stores;
  }

  Api<IncrementalAlterConfigsRequestData> api() {
    return new Api<>(
        "IncrementalAlterConfigs",
        44,
        0,
        1,
        1,
        () -> new IncrementalAlterConfigsRequestData(),
        this::handle,
        () -> ConfigGuards.alterIncrementally());
  }

  private CompletableFuture<IncrementalAlterConfigsResponseData> handle(
      Call call, IncrementalAlterConfigsRequestData request) {
    var alterations = new ArrayList<Alteration>();
    for (var resource : request.resources()) {
      var operations = new ArrayList<Operation>();
      for (var config : resource.configs()) {
        operations.add(new Operation(config.configOperation(), config.name(), config.value()));
      }
      var target = new ResourceRef(resource.resourceType(), resource.resourceName());
      alterations.add(new Alteration(target, operations, /* keepsOthers= */ true));
    }
    var results = new ArrayList<AlterConfigsResourceResponse>();
    return Alteration.runAll(
            alterations,
            controller,
            stores,
            request.validateOnly(),
            (target, outcome) ->
                results.add(
                    new AlterConfigsResourceResponse()
                        .setResourceType(target.type())
                        .setResourceName(target.name())
                        .setErrorCode(outcome.error().code())
                        .setErrorMessage(outcome.message())))
        .thenApply(done -> new IncrementalAlterConfigsResponseData().setResponses(results));
  }
}
