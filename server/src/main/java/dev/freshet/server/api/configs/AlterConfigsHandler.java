package dev.freshet.server.api.configs;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.metadata.Controller;
import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.AlterConfigsResponseData;
import org.apache.kafka.common.message.AlterConfigsResponseData.AlterConfigsResourceResponse;

/**
 * Replaces all the configs of each resource, so what the request omits is reset. Version 1 is the
 * same as 0, and version 2 is flexible.
 */
final class AlterConfigsHandler {
  private final Controller controller;
  private final StoreCheck stores;

  AlterConfigsHandler(Controller controller, StoreCheck stores) {
    this.controller = controller;
    this.stores = stores;
  }

  Api<AlterConfigsRequestData> api() {
    return new Api<>(
        "AlterConfigs",
        33,
        0,
        2,
        2,
        () -> new AlterConfigsRequestData(),
        this::handle,
        () -> ConfigGuards.alter());
  }

  private CompletableFuture<AlterConfigsResponseData> handle(
      Call call, AlterConfigsRequestData request) {
    var alterations = new ArrayList<Alteration>();
    for (var resource : request.resources()) {
      var operations = new ArrayList<Operation>();
      for (var config : resource.configs()) {
        operations.add(new Operation(Operation.SET, config.name(), config.value()));
      }
      var target = new ResourceRef(resource.resourceType(), resource.resourceName());
      alterations.add(new Alteration(target, operations, /* keepsOthers= */ false));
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
        .thenApply(done -> new AlterConfigsResponseData().setResponses(results));
  }
}
