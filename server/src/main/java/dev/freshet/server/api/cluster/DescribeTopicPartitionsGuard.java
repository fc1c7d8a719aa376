package dev.freshet.server.api.cluster;

import static dev.freshet.server.security.acl.Operation.DESCRIBE;
import static dev.freshet.server.security.acl.ResourceType.TOPIC;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.ItemGuard;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.runtime.KeyedLists;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData.TopicRequest;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData.DescribeTopicPartitionsResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/**
 * DescribeTopicPartitions needs Describe on each topic. The handler always gets a list of names, so
 * that neither a page nor the cursor after it can show another.
 */
final class DescribeTopicPartitionsGuard
    extends ItemGuard<
        DescribeTopicPartitionsRequestData, DescribeTopicPartitionsResponseData, TopicRequest> {
  DescribeTopicPartitionsGuard() {
    super(DescribeTopicPartitionsRequestData::topics, DescribeTopicPartitionsResponseData::new);
  }

  @Override
  public CompletableFuture<DescribeTopicPartitionsResponseData> serve(
      Caller caller,
      DescribeTopicPartitionsRequestData request,
      Supplier<CompletableFuture<DescribeTopicPartitionsResponseData>> handler) {
    var cursor = request.cursor();
    String first = cursor == null ? "" : cursor.topicName();
    boolean wantsAll = request.topics().isEmpty();
    if (cursor != null && (cursor.partitionIndex() < 0 || !(wantsAll || lists(request, first)))) {
      return completedFuture(refuse(request, caller.version(), Errors.INVALID_REQUEST));
    }
    request.topics().removeIf(topic -> topic.name().compareTo(first) < 0);
    if (wantsAll) {
      listVisible(caller, request, first);
      if (request.topics().isEmpty()) {
        return completedFuture(new DescribeTopicPartitionsResponseData());
      }
    }
    return super.serve(
        caller,
        request,
        () -> {
          if (!lists(request, first)) {
            request.setCursor(null);
          }
          return caller.amend(handler.get(), answer -> showOperations(caller, answer));
        });
  }

  private static boolean lists(DescribeTopicPartitionsRequestData request, String name) {
    return request.topics().stream().anyMatch(topic -> topic.name().equals(name));
  }

  /** The cursor's topic may add nothing to the page, and one more is needed for the next cursor. */
  private static void listVisible(
      Caller caller, DescribeTopicPartitionsRequestData request, String first) {
    caller.image().topicsFrom(first, Integer.MAX_VALUE).stream()
        .map(TopicImage::name)
        .filter(caller::sees)
        .limit(Math.max(1, request.responsePartitionLimit()) + 2L)
        .forEach(name -> request.topics().add(new TopicRequest().setName(name)));
  }

  private static void showOperations(Caller caller, DescribeTopicPartitionsResponseData answer) {
    for (var topic : answer.topics()) {
      topic.setTopicAuthorizedOperations(
          caller.operationsOn(TOPIC, topic.name(), topic.topicAuthorizedOperations()));
    }
  }

  @Override
  protected Errors check(Caller caller, TopicRequest topic) {
    return caller.checkTopic(DESCRIBE, topic.name());
  }

  @Override
  protected void addRefusals(
      DescribeTopicPartitionsResponseData answer, List<Denied<TopicRequest>> denied) {
    KeyedLists.append(
        answer.topics(),
        resultsOf(
            denied,
            (topic, error) ->
                new DescribeTopicPartitionsResponseTopic()
                    .setName(topic.name())
                    .setErrorCode(error.code())),
        DescribeTopicPartitionsResponseTopic::name,
        DescribeTopicPartitionsResponseTopic::setName);
  }
}
