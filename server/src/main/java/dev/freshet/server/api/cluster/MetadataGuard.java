package dev.freshet.server.api.cluster;

import static dev.freshet.server.api.cluster.MetadataHandler.isById;
import static dev.freshet.server.security.acl.Operation.CREATE;
import static dev.freshet.server.security.acl.Operation.DESCRIBE;
import static dev.freshet.server.security.acl.ResourceType.CLUSTER;
import static dev.freshet.server.security.acl.ResourceType.TOPIC;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import dev.freshet.server.api.ItemGuard;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.runtime.KeyedLists;
import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.acl.ResourceType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/**
 * Metadata needs Describe on each topic, and leaves the others out of a list of all. To create a
 * missing topic it needs Create on that, or on the cluster.
 */
final class MetadataGuard implements Guard<MetadataRequestData, MetadataResponseData> {
  /** The handler asks too, because a topic can be deleted after the guard has looked. */
  static boolean mayCreate(Access access, String topic) {
    return access == Access.ALL
        || access.may(CREATE, CLUSTER, ResourceType.CLUSTER_NAME)
        || access.attempts(CREATE, TOPIC, topic);
  }

  @Override
  public CompletableFuture<MetadataResponseData> serve(
      Caller caller,
      MetadataRequestData request,
      Supplier<CompletableFuture<MetadataResponseData>> handler) {
    List<MetadataRequestTopic> listed = request.topics();
    if (listed == null || listed.isEmpty()) {
      return caller.amend(handler.get(), answer -> complete(caller, answer, List.of()));
    }
    if (caller.version() < MetadataHandler.FIRST_VERSION_BY_ID
        && listed.stream().anyMatch(MetadataHandler::isById)) {
      return handler.get(); // It refuses the request without a look at any topic.
    }
    boolean creates =
        request.allowAutoTopicCreation()
            && caller.image().brokerConfig().get(BrokerSettings.AUTO_CREATE_TOPICS_ENABLE);
    var denied = ItemGuard.takeDenied(listed, topic -> check(caller, topic, creates));
    // In version 0, the handler takes a list that has been emptied to mean every topic.
    boolean takenForAll = caller.version() == 0 && listed.isEmpty();
    return caller.amend(
        handler.get(),
        answer -> {
          if (takenForAll) {
            answer.topics().clear();
          }
          complete(caller, answer, denied);
        });
  }

  private static Errors check(Caller caller, MetadataRequestTopic topic, boolean creates) {
    if (isById(topic)) {
      return caller.checkTopic(DESCRIBE, topic.topicId());
    }
    Errors error = caller.checkTopic(DESCRIBE, topic.name());
    boolean wouldCreate =
        error == Errors.NONE && creates && caller.image().topic(topic.name()) == null;
    return wouldCreate && !mayCreate(caller.access(), topic.name())
        ? Errors.TOPIC_AUTHORIZATION_FAILED
        : error;
  }

  private static void complete(
      Caller caller,
      MetadataResponseData answer,
      List<ItemGuard.Denied<MetadataRequestTopic>> denied) {
    answer.setClusterAuthorizedOperations(
        caller.operationsOn(
            CLUSTER, ResourceType.CLUSTER_NAME, answer.clusterAuthorizedOperations()));
    KeyedLists.retain(
        answer.topics(),
        topic -> topic.errorCode() == Errors.UNKNOWN_TOPIC_ID.code() || caller.sees(topic.name()),
        MetadataResponseTopic::name,
        MetadataResponseTopic::setName);
    for (MetadataResponseTopic topic : answer.topics()) {
      topic.setTopicAuthorizedOperations(
          caller.operationsOn(TOPIC, topic.name(), topic.topicAuthorizedOperations()));
    }
    addRefusals(answer, denied);
  }

  @Override
  public MetadataResponseData refuse(MetadataRequestData request, short version, Errors error) {
    var answer = new MetadataResponseData().setErrorCode(error.code());
    if (request.topics() != null) {
      addRefusals(
          answer,
          request.topics().stream().map(topic -> new ItemGuard.Denied<>(topic, error)).toList());
    }
    return answer;
  }

  private static void addRefusals(
      MetadataResponseData answer, List<ItemGuard.Denied<MetadataRequestTopic>> denied) {
    Map<String, MetadataResponseTopic> refused = new LinkedHashMap<>();
    for (var each : denied) {
      Uuid id = each.item().topicId();
      String name =
          isById(each.item()) ? "" : each.item().name(); // The Java client throws on null.
      refused.putIfAbsent(
          id + name,
          new MetadataResponseTopic()
              .setName(name)
              .setTopicId(id)
              .setErrorCode(each.error().code()));
    }
    KeyedLists.append(
        answer.topics(),
        List.copyOf(refused.values()),
        MetadataResponseTopic::name,
        MetadataResponseTopic::setName);
  }
}
