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
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/**
 * Metadata. In v0 an empty list means every topic; from v1 null does, and empty means none. v4 lets
 * a request forbid auto-creation, v7 adds leader epochs, v8 authorized operations (the cluster's
 * until v10), and v10 topic ids, by which topics can be asked for from v12.
 *
 * <p>An answer waits for the topics that it creates, which spares the client a back-off and a
 * second request.
 */
final class MetadataHandler implements Handler<MetadataRequestData> {
  private static final int FIRST_VERSION_WITH_LISTENER_ERROR = 6;
  static final int FIRST_VERSION_BY_ID = 12;

  private final Controller controller;
  private final Partitions partitions;

  MetadataHandler(Controller controller, Partitions partitions) {
    this.controller = controller;
    this.partitions = partitions;
  }

  Api<MetadataRequestData> api() {
    return new Api<>(
        "Metadata", 3, 0, 13, 9, () -> new MetadataRequestData(), this, () -> new MetadataGuard());
  }

  @Override
  public CompletableFuture<MetadataResponseData> handle(Call call, MetadataRequestData request) {
    if (call.version() < FIRST_VERSION_BY_ID && asksById(request)) {
      return completedFuture(refuse(request));
    }
    MetadataImage image = controller.image();
    List<String> missing = toCreate(call, image, request);
    if (missing.isEmpty()) {
      return completedFuture(answer(call, request, image, Map.of()));
    }
    return AutoCreation.create(controller, missing)
        .thenApplyAsync(errors -> answer(call, request, controller.image(), errors), call.loop());
  }

  private static List<MetadataRequestTopic> listed(MetadataRequestData request) {
    return request.topics() == null ? List.of() : request.topics();
  }

  static boolean isById(MetadataRequestTopic topic) {
    return topic.name() == null || !topic.topicId().equals(Uuid.ZERO_UUID);
  }

  private static boolean asksById(MetadataRequestData request) {
    for (MetadataRequestTopic topic : listed(request)) {
      if (isById(topic)) {
        return true;
      }
    }
    return false;
  }

  private static MetadataResponseData refuse(MetadataRequestData request) {
    Set<String> seen = new HashSet<>();
    List<MetadataResponseTopic> topics = new ArrayList<>();
    for (MetadataRequestTopic topic : listed(request)) {
      String name = topic.name() == null ? "" : topic.name();
      if (seen.add(name)) {
        topics.add(failed(name, Errors.INVALID_REQUEST).setTopicId(topic.topicId()));
      }
    }
    return withTopics(new MetadataResponseData(), topics);
  }

  private static MetadataResponseData withTopics(
      MetadataResponseData response, List<MetadataResponseTopic> topics) {
    KeyedLists.fill(
        response.topics(), topics, MetadataResponseTopic::name, MetadataResponseTopic::setName);
    return response;
  }

  private static List<String> toCreate(
      Call call, MetadataImage image, MetadataRequestData request) {
    if (!request.allowAutoTopicCreation()
        || !image.brokerConfig().get(BrokerSettings.AUTO_CREATE_TOPICS_ENABLE)) {
      return List.of();
    }
    Set<String> missing = new LinkedHashSet<>();
    for (MetadataRequestTopic topic : listed(request)) {
      if (!isById(topic)
          && image.topic(topic.name()) == null
          && MetadataGuard.mayCreate(call.access(), topic.name())) {
        missing.add(topic.name());
      }
    }
    return List.copyOf(missing);
  }

  private MetadataResponseData answer(
      Call call, MetadataRequestData request, MetadataImage image, Map<String, Errors> notCreated) {
    var roster = new Roster(image, call.peer().listenerName());
    var response =
        new MetadataResponseData()
            .setClusterId(image.clusterId())
            .setControllerId(roster.controllerId());
    for (Roster.Member member : roster.members()) {
      response
          .brokers()
          .add(
              new MetadataResponseBroker()
                  .setNodeId(member.broker().nodeId())
                  .setHost(member.endpoint().host())
                  .setPort(member.endpoint().port())
                  .setRack(member.broker().rack()));
    }
    Function<TopicImage, MetadataResponseTopic> describer =
        topic -> describe(topic, roster, call.version());
    List<MetadataResponseTopic> topics = new ArrayList<>();
    if (request.topics() == null || (call.version() == 0 && request.topics().isEmpty())) {
      for (TopicImage topic : image.topics()) {
        topics.add(describer.apply(topic));
      }
    } else {
      addListed(topics, request.topics(), image, notCreated, describer);
    }
    if (request.includeClusterAuthorizedOperations()) {
      response.setClusterAuthorizedOperations(ResourceType.CLUSTER.operations());
    }
    if (request.includeTopicAuthorizedOperations()) {
      for (MetadataResponseTopic topic : topics) {
        if (topic.name() != null) {
          topic.setTopicAuthorizedOperations(ResourceType.TOPIC.operations());
        }
      }
    }
    return withTopics(response, topics);
  }

  private static void addListed(
      List<MetadataResponseTopic> topics,
      List<MetadataRequestTopic> listed,
      MetadataImage image,
      Map<String, Errors> notCreated,
      Function<TopicImage, MetadataResponseTopic> describer) {
    Set<String> names = new LinkedHashSet<>();
    Set<Uuid> unknownIds = new LinkedHashSet<>();
    for (MetadataRequestTopic wanted : listed) {
      if (!isById(wanted)) {
        names.add(wanted.name());
        continue;
      }
      TopicImage topic = image.topic(wanted.topicId());
      if (topic == null) {
        unknownIds.add(wanted.topicId());
      } else {
        names.add(topic.name());
      }
    }
    for (String name : names) {
      TopicImage topic = image.topic(name);
      topics.add(
          topic != null
              ? describer.apply(topic)
              : failed(name, notCreated.getOrDefault(name, TopicNames.errorIfMissing(name))));
    }
    // On a null name the Java client throws, and drops the answers that it read with this one.
    for (Uuid id : unknownIds) {
      topics.add(
          new MetadataResponseTopic()
              .setName("")
              .setTopicId(id)
              .setErrorCode(Errors.UNKNOWN_TOPIC_ID.code()));
    }
  }

  private MetadataResponseTopic describe(TopicImage topic, Roster roster, short version) {
    List<MetadataResponsePartition> described = new ArrayList<>(topic.partitions().size());
    for (PartitionImage partition : topic.partitions()) {
      var availability = roster.availabilityOf(topic, described.size(), partitions);
      Errors error = availability.error();
      if (error == Errors.LISTENER_NOT_FOUND && version < FIRST_VERSION_WITH_LISTENER_ERROR) {
        error = Errors.LEADER_NOT_AVAILABLE;
      }
      // The oldest clients look every replica up among the brokers.
      List<Integer> replicas =
          version == 0 ? roster.onlyMembers(partition.replicas()) : partition.replicas();
      if (error == Errors.NONE && replicas.size() < partition.replicas().size()) {
        error = Errors.REPLICA_NOT_AVAILABLE;
      }
      described.add(
          new MetadataResponsePartition()
              .setErrorCode(error.code())
              .setPartitionIndex(described.size())
              .setLeaderId(availability.leader())
              .setLeaderEpoch(partition.leaderEpoch())
              .setReplicaNodes(replicas)
              .setIsrNodes(
                  version == 0 ? roster.onlyMembers(availability.isr()) : availability.isr())
              .setOfflineReplicas(availability.offlineReplicas()));
    }
    return new MetadataResponseTopic()
        .setName(topic.name())
        .setTopicId(topic.id())
        .setIsInternal(topic.isInternal())
        .setPartitions(described);
  }

  private static MetadataResponseTopic failed(String name, Errors error) {
    return new MetadataResponseTopic()
        .setName(name)
        .setErrorCode(error.code())
        .setIsInternal(TopicNames.isInternal(name));
  }
}
