package dev.freshet.server.api.topics;

import static dev.freshet.server.security.acl.Operation.DELETE;
import static dev.freshet.server.security.acl.Operation.DESCRIBE;
import static dev.freshet.server.security.acl.ResourceType.TOPIC;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import dev.freshet.server.api.ItemGuard;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.runtime.KeyedLists;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.DeleteTopicsResponseData.DeletableTopicResult;
import org.apache.kafka.common.protocol.Errors;

/** DeleteTopics needs Delete on the cluster, or both Describe and Delete on each topic. */
final class DeleteTopicsGuard implements Guard<DeleteTopicsRequestData, DeleteTopicsResponseData> {
  @Override
  public CompletableFuture<DeleteTopicsResponseData> serve(
      Caller caller,
      DeleteTopicsRequestData request,
      Supplier<CompletableFuture<DeleteTopicsResponseData>> handler) {
    if (caller.mayOnCluster(DELETE)) {
      return handler.get();
    }
    List<DeleteTopicState> listed = listedIn(request);
    var denied = ItemGuard.takeDenied(listed, topic -> check(caller, topic));
    request.setTopics(listed).setTopicNames(List.of());
    List<DeletableTopicResult> refused = ItemGuard.resultsOf(denied, DeleteTopicsGuard::refused);
    for (DeletableTopicResult result : refused) {
      TopicImage topic = caller.image().topic(result.topicId());
      if (result.name() == null && topic != null && caller.sees(topic.name())) {
        result.setName(topic.name());
      }
    }
    return listed.isEmpty()
        ? completedFuture(with(new DeleteTopicsResponseData(), refused))
        : caller.amend(handler.get(), answer -> with(answer, refused));
  }

  @Override
  public DeleteTopicsResponseData refuse(
      DeleteTopicsRequestData request, short version, Errors error) {
    return with(
        new DeleteTopicsResponseData(),
        listedIn(request).stream().map(topic -> refused(topic, error)).toList());
  }

  private static List<DeleteTopicState> listedIn(DeleteTopicsRequestData request) {
    List<DeleteTopicState> listed = new ArrayList<>(request.topics());
    request.topicNames().forEach(name -> listed.add(new DeleteTopicState().setName(name)));
    return listed;
  }

  private static Errors check(Caller caller, DeleteTopicState asked) {
    boolean byId = asked.name() == null;
    if (byId == asked.topicId().equals(Uuid.ZERO_UUID)) {
      return Errors.INVALID_REQUEST;
    }
    TopicImage topic =
        byId ? caller.image().topic(asked.topicId()) : caller.image().topic(asked.name());
    if (byId && topic == null) {
      return Errors.UNKNOWN_TOPIC_ID;
    }
    String name = topic == null ? asked.name() : topic.name();
    Errors error = caller.checkTopic(DESCRIBE, name);
    if (error != Errors.NONE) {
      return error;
    }
    return topic == null && !caller.access().may(DELETE, TOPIC, name)
        ? Errors.UNKNOWN_TOPIC_OR_PARTITION
        : caller.checkTopic(DELETE, name);
  }

  private static DeletableTopicResult refused(DeleteTopicState topic, Errors error) {
    return new DeletableTopicResult()
        .setName(topic.name())
        .setTopicId(topic.topicId())
        .setErrorCode(error.code());
  }

  private static DeleteTopicsResponseData with(
      DeleteTopicsResponseData answer, List<DeletableTopicResult> refused) {
    KeyedLists.append(
        answer.responses(), refused, DeletableTopicResult::name, DeletableTopicResult::setName);
    return answer;
  }
}
