package dev.freshet.server.api.configs;

import static dev.freshet.server.api.configs.ResourceRef.BROKER;
import static dev.freshet.server.api.configs.ResourceRef.BROKER_LOGGER;
import static dev.freshet.server.api.configs.ResourceRef.CLIENT_METRICS;
import static dev.freshet.server.api.configs.ResourceRef.GROUP;
import static dev.freshet.server.api.configs.ResourceRef.TOPIC;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.metadata.ConfigResource;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.ListConfigResourcesRequestData;
import org.apache.kafka.common.message.ListConfigResourcesResponseData;
import org.apache.kafka.common.protocol.Errors;

/**
 * Lists what has configs. Version 0 asks only for client metrics subscriptions. Version 1 names the
 * types that it wants; naming none asks for all.
 */
final class ListConfigResourcesHandler {
  private static final List<Byte> TYPES =
      List.of(GROUP, CLIENT_METRICS, BROKER_LOGGER, BROKER, TOPIC);

  private final Controller controller;

  ListConfigResourcesHandler(Controller controller) {
    this.controller = controller;
  }

  Api<ListConfigResourcesRequestData> api() {
    return new Api<>(
        "ListConfigResources",
        74,
        0,
        1,
        0,
        () -> new ListConfigResourcesRequestData(),
        this::handle,
        () -> ConfigGuards.list());
  }

  private CompletableFuture<ListConfigResourcesResponseData> handle(
      Call call, ListConfigResourcesRequestData request) {
    List<Byte> wanted = call.version() == 0 ? List.of(CLIENT_METRICS) : request.resourceTypes();
    var answer = new ListConfigResourcesResponseData();
    if (!TYPES.containsAll(wanted)) {
      return completedFuture(answer.setErrorCode(Errors.UNSUPPORTED_VERSION.code()));
    }
    MetadataImage image = controller.image();
    for (byte type : TYPES) {
      if (wanted.isEmpty() || wanted.contains(type)) {
        for (String name : names(type, image)) {
          var resource = new ListConfigResourcesResponseData.ConfigResource();
          answer.configResources().add(resource.setResourceType(type).setResourceName(name));
        }
      }
    }
    return completedFuture(answer);
  }

  private static List<String> names(byte type, MetadataImage image) {
    return switch (type) {
      case TOPIC -> image.topics().stream().map(TopicImage::name).toList();
      case BROKER, BROKER_LOGGER ->
          image.brokers().stream().map(node -> Integer.toString(node.nodeId())).toList();
      case GROUP -> image.configured(ConfigResource.Type.GROUP);
      default -> image.configured(ConfigResource.Type.CLIENT_METRICS);
    };
  }
}
