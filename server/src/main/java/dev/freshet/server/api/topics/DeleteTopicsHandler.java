package dev.freshet.server.api.topics;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.TopicRef;
import dev.freshet.server.runtime.KeyedLists;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.DeleteTopicsResponseData.DeletableTopicResult;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * DeleteTopics. v3 has its own error for a broker that forbids deletion, v5 adds error messages,
 * and v6 names each topic either by name or by id.
 */
final class DeleteTopicsHandler implements Handler<DeleteTopicsRequestData> {
  private final Controller controller;

  DeleteTopicsHandler(Controller controller) {
    this.controller = controller;
  }

  Api<DeleteTopicsRequestData> api() {
    return new Api<>(
        "DeleteTopics",
        20,
        1,
        6,
        4,
        () -> new DeleteTopicsRequestData(),
        this,
        () -> new DeleteTopicsGuard());
  }

  @Override
  public CompletableFuture<DeleteTopicsResponseData> handle(
      Call call, DeleteTopicsRequestData request) {
    List<DeleteTopicState> listed = new ArrayList<>(request.topics());
    request.topicNames().forEach(name -> listed.add(new DeleteTopicState().setName(name)));
    var mentions = Mentions.of(listed, DeleteTopicsHandler::key);
    List<DeletableTopicResult> results = new ArrayList<>();
    for (DeleteTopicState topic : mentions.repeated()) {
      results.add(refused(topic, Errors.INVALID_REQUEST, Mentions.REPEATED));
    }
    boolean enabled = controller.image().brokerConfig().get(BrokerSettings.DELETE_TOPIC_ENABLE);
    List<DeleteTopicState> wanted = new ArrayList<>();
    for (DeleteTopicState topic : mentions.single()) {
      if (!enabled) {
        Errors error = call.version() < 3 ? Errors.INVALID_REQUEST : Errors.TOPIC_DELETION_DISABLED;
        results.add(refused(topic, error, "The broker has delete.topic.enable=false."));
      } else if ((topic.name() == null) == topic.topicId().equals(Uuid.ZERO_UUID)) {
        results.add(refused(topic, Errors.INVALID_REQUEST, "Give either a name or a topic id."));
      } else {
        wanted.add(topic);
      }
    }
    return controller
        .deleteTopics(wanted.stream().map(DeleteTopicsHandler::refTo).toList())
        .thenApply(
            outcomes -> {
              for (int i = 0; i < wanted.size(); i++) {
                results.add(result(wanted.get(i), outcomes.get(i)));
              }
              return response(results);
            });
  }

  private static String key(DeleteTopicState topic) {
    return topic.name() == null ? topic.topicId().toString() : topic.topicId() + "/" + topic.name();
  }

  private static TopicRef refTo(DeleteTopicState topic) {
    return topic.name() == null
        ? new TopicRef.ById(topic.topicId())
        : new TopicRef.ByName(topic.name());
  }

  private static DeletableTopicResult result(DeleteTopicState asked, Outcome<TopicImage> outcome) {
    if (!outcome.succeeded()) {
      return refused(asked, outcome.error(), outcome.message());
    }
    TopicImage deleted = outcome.value();
    return new DeletableTopicResult().setName(deleted.name()).setTopicId(deleted.id());
  }

  private static DeletableTopicResult refused(
      DeleteTopicState topic, Errors error, @Nullable String message) {
    return new DeletableTopicResult()
        .setName(topic.name())
        .setTopicId(topic.topicId())
        .setErrorCode(error.code())
        .setErrorMessage(message);
  }

  private static DeleteTopicsResponseData response(List<DeletableTopicResult> results) {
    var response = new DeleteTopicsResponseData();
    KeyedLists.fill(
        response.responses(), results, DeletableTopicResult::name, DeletableTopicResult::setName);
    return response;
  }
}
