package dev.freshet.server.api.configs;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.metadata.Controller;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsResponseData;

/**
 * Gives the configs of any kind of resource. Version 1 has sources and synonyms, version 3 adds
 * types and documentation, and version 4 is flexible.
 */
final class DescribeConfigsHandler {
  /** A few bytes of request name a resource whose description takes thousands. */
  private static final int MAX_ANSWER_BYTES = 64 << 20;

  private final Controller controller;

  DescribeConfigsHandler(Controller controller) {
    this.controller = controller;
  }

  Api<DescribeConfigsRequestData> api() {
    return new Api<>(
        "DescribeConfigs",
        32,
        1,
        4,
        4,
        () -> new DescribeConfigsRequestData(),
        this::handle,
        () -> ConfigGuards.describe());
  }

  private CompletableFuture<DescribeConfigsResponseData> handle(
      Call call, DescribeConfigsRequestData request) {
    var describer = new Describer(controller.image(), request, call.version(), MAX_ANSWER_BYTES);
    var answer = new DescribeConfigsResponseData();
    for (var resource : request.resources()) {
      answer.results().add(describer.describe(resource));
    }
    return CompletableFuture.completedFuture(answer);
  }
}
