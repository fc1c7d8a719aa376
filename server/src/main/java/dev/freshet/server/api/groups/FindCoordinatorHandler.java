package dev.freshet.server.api.groups;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.coordinator.Coordinator;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Endpoint;
import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.sharestate.SharePartitionKey;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * FindCoordinator. Version 1 adds the key type and error messages, 4 asks for many keys at once,
 * and 6 adds the key type of share groups.
 *
 * <p>The first request for a type of key creates its internal topic, and is answered once that
 * exists.
 */
final class FindCoordinatorHandler implements Handler<FindCoordinatorRequestData> {
  static final int GROUP = 0;
  static final int TRANSACTION = 1;
  private static final int SHARE = 2;

  private final Controller controller;

  FindCoordinatorHandler(Controller controller) {
    this.controller = controller;
  }

  Api<FindCoordinatorRequestData> api() {
    return new Api<>(
        "FindCoordinator",
        10,
        0,
        6,
        3,
        () -> new FindCoordinatorRequestData(),
        this,
        () -> new FindCoordinatorGuard());
  }

  @Override
  public CompletableFuture<FindCoordinatorResponseData> handle(
      Call call, FindCoordinatorRequestData request) {
    String name = topicOf(request.keyType(), call.version());
    if (name == null) {
      // Not an error that clients retry, or they would hang instead of failing.
      String message = "Unknown coordinator key type " + request.keyType() + ".";
      return completedFuture(
          answer(call, request, key -> failure(Errors.INVALID_REQUEST, message)));
    }
    TopicImage existing = controller.image().topic(name);
    CompletableFuture<Outcome<TopicImage>> topic =
        existing != null
            ? completedFuture(Outcome.of(existing))
            : controller.ensureInternalTopic(name);
    call.tookEffect();
    return topic.thenApply(
        outcome -> answer(call, request, key -> locate(call, name, outcome, key)));
  }

  private FindCoordinatorResponseData.Coordinator locate(
      Call call, String name, Outcome<TopicImage> topic, String key) {
    String hashed = key;
    if (name.equals(TopicNames.SHARE_GROUP_STATE)) {
      SharePartitionKey parsed = SharePartitionKey.parse(key);
      if (parsed == null) {
        return failure(Errors.INVALID_REQUEST, "A share key has the form group:topicId:partition.");
      }
      hashed = parsed.coordinatorKey();
    }
    if (!topic.succeeded()) {
      return failure(
          Errors.COORDINATOR_NOT_AVAILABLE, "Cannot create " + name + ": " + topic.message());
    }
    List<PartitionImage> partitions = topic.value().partitions();
    int leader = partitions.get(Coordinator.partitionFor(hashed, partitions.size())).leader();
    BrokerImage broker = controller.image().broker(leader);
    Endpoint endpoint = broker == null ? null : broker.endpoints().get(call.peer().listenerName());
    if (endpoint == null) {
      return failure(Errors.COORDINATOR_NOT_AVAILABLE, "The key's partition has no leader.");
    }
    return new FindCoordinatorResponseData.Coordinator()
        .setNodeId(leader)
        .setHost(endpoint.host())
        .setPort(endpoint.port());
  }

  private static @Nullable String topicOf(int keyType, short version) {
    return switch (keyType) {
      case GROUP -> TopicNames.CONSUMER_OFFSETS;
      case TRANSACTION -> TopicNames.TRANSACTION_STATE;
      case SHARE -> version >= 6 ? TopicNames.SHARE_GROUP_STATE : null;
      default -> null;
    };
  }

  private static FindCoordinatorResponseData.Coordinator failure(Errors error, String message) {
    return new FindCoordinatorResponseData.Coordinator()
        .setErrorCode(error.code())
        .setErrorMessage(message)
        .setNodeId(-1)
        .setPort(-1);
  }

  private static FindCoordinatorResponseData answer(
      Call call,
      FindCoordinatorRequestData request,
      Function<String, FindCoordinatorResponseData.Coordinator> find) {
    var response = new FindCoordinatorResponseData();
    if (call.version() >= 4) {
      for (String key : request.coordinatorKeys()) {
        response.coordinators().add(find.apply(key).setKey(key));
      }
      return response;
    }
    var found = find.apply(request.key());
    return response
        .setErrorCode(found.errorCode())
        .setErrorMessage(found.errorMessage())
        .setNodeId(found.nodeId())
        .setHost(found.host())
        .setPort(found.port());
  }
}
