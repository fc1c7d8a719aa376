package dev.freshet.server.api.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.runtime.KeyedLists;
import dev.freshet.server.security.acl.ResourceType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData.TopicRequest;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData.Cursor;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData.DescribeTopicPartitionsResponsePartition;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData.DescribeTopicPartitionsResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/**
 * DescribeTopicPartitions, which has one version: topics in the order of their names, a page of
 * partitions at a time. An empty list means every topic. It never creates one.
 */
final class DescribeTopicPartitionsHandler implements Handler<DescribeTopicPartitionsRequestData> {
  private final Controller controller;
  private final Partitions partitions;

  DescribeTopicPartitionsHandler(Controller controller, Partitions partitions) {
    this.controller = controller;
    this.partitions = partitions;
  }

  Api<DescribeTopicPartitionsRequestData> api() {
    return new Api<>(
        "DescribeTopicPartitions",
        75,
        0,
        0,
        0,
        () -> new DescribeTopicPartitionsRequestData(),
        this,
        () -> new DescribeTopicPartitionsGuard());
  }

  @Override
  public CompletableFuture<DescribeTopicPartitionsResponseData> handle(
      Call call, DescribeTopicPartitionsRequestData request) {
    NavigableSet<String> listed = new TreeSet<>();
    for (TopicRequest topic : request.topics()) {
      listed.add(topic.name());
    }
    var cursor = request.cursor();
    String firstName = cursor == null ? "" : cursor.topicName();
    int firstIndex = cursor == null ? 0 : cursor.partitionIndex();
    if (firstIndex < 0 || (cursor != null && !listed.isEmpty() && !listed.contains(firstName))) {
      return completedFuture(
          answer(listed.stream().map(name -> failed(name, Errors.INVALID_REQUEST)).toList()));
    }
    MetadataImage image = controller.image();
    int most = image.brokerConfig().get(BrokerSettings.MAX_REQUEST_PARTITION_SIZE_LIMIT);
    int limit = Math.max(1, Math.min(most, request.responsePartitionLimit()));
    // The cursor's topic may add nothing to the page, and one more is needed for the next cursor.
    int topicLimit = Math.min(limit, image.partitionCount()) + 2;
    Collection<String> names =
        listed.isEmpty()
            ? image.topicsFrom(firstName, topicLimit).stream().map(TopicImage::name).toList()
            : listed.tailSet(firstName);
    var roster = new Roster(image, call.peer().listenerName());
    return completedFuture(page(image, roster, names, firstName, firstIndex, limit));
  }

  private DescribeTopicPartitionsResponseData page(
      MetadataImage image,
      Roster roster,
      Collection<String> names,
      String firstName,
      int firstIndex,
      int limit) {
    List<DescribeTopicPartitionsResponseTopic> topics = new ArrayList<>();
    int room = limit;
    for (String name : names) {
      if (room == 0) {
        return answer(topics).setNextCursor(new Cursor().setTopicName(name));
      }
      TopicImage topic = image.topic(name);
      if (topic == null) {
        var missing = failed(name, TopicNames.errorIfMissing(name));
        topics.add(missing.setTopicAuthorizedOperations(ResourceType.TOPIC.operations()));
        continue;
      }
      int count = topic.partitions().size();
      int from = name.equals(firstName) ? Math.min(firstIndex, count) : 0;
      int to = from + Math.min(room, count - from);
      topics.add(describe(topic, roster, from, to));
      if (to < count) {
        return answer(topics).setNextCursor(new Cursor().setTopicName(name).setPartitionIndex(to));
      }
      room -= to - from;
    }
    return answer(topics);
  }

  private static DescribeTopicPartitionsResponseData answer(
      List<DescribeTopicPartitionsResponseTopic> topics) {
    var response = new DescribeTopicPartitionsResponseData();
    KeyedLists.fill(
        response.topics(),
        topics,
        DescribeTopicPartitionsResponseTopic::name,
        DescribeTopicPartitionsResponseTopic::setName);
    return response;
  }

  private DescribeTopicPartitionsResponseTopic describe(
      TopicImage topic, Roster roster, int from, int to) {
    var described =
        new DescribeTopicPartitionsResponseTopic()
            .setName(topic.name())
            .setTopicId(topic.id())
            .setIsInternal(topic.isInternal())
            .setTopicAuthorizedOperations(ResourceType.TOPIC.operations());
    for (int index = from; index < to; index++) {
      PartitionImage partition = topic.partitions().get(index);
      var availability = roster.availabilityOf(topic, index, partitions);
      described
          .partitions()
          .add(
              new DescribeTopicPartitionsResponsePartition()
                  .setPartitionIndex(index)
                  .setLeaderId(availability.leader())
                  .setLeaderEpoch(partition.leaderEpoch())
                  .setReplicaNodes(partition.replicas())
                  .setIsrNodes(availability.isr())
                  .setOfflineReplicas(availability.offlineReplicas())
                  .setEligibleLeaderReplicas(partition.eligible())
                  .setLastKnownElr(partition.lastKnownEligible()));
    }
    return described;
  }

  private static DescribeTopicPartitionsResponseTopic failed(String name, Errors error) {
    return new DescribeTopicPartitionsResponseTopic()
        .setName(name)
        .setErrorCode(error.code())
        .setIsInternal(TopicNames.isInternal(name));
  }
}
