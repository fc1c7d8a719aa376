package dev.freshet.server.api.topics;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.config.ConfigEntry;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.Descriptions;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.Refusal;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.runtime.KeyedLists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableReplicaAssignment;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopicConfig;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicConfigs;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicResult;
import org.apache.kafka.common.protocol.Errors;

/**
 * CreateTopics. Clients send -1 for the broker's default partitions and replicas from v4. v5
 * answers with the topic's shape and configs, and v7 with its id.
 */
final class CreateTopicsHandler implements Handler<CreateTopicsRequestData> {
  /** Each topic adds all its configs, over a kilobyte, to the answer. */
  private static final int MAX_TOPICS_PER_REQUEST = 10_000;

  private static final String TOO_MANY =
      "A request can create " + MAX_TOPICS_PER_REQUEST + " topics at most. Send several.";

  private final Controller controller;

  CreateTopicsHandler(Controller controller) {
    this.controller = controller;
  }

  Api<CreateTopicsRequestData> api() {
    return new Api<>(
        "CreateTopics",
        19,
        2,
        7,
        5,
        () -> new CreateTopicsRequestData(),
        this,
        () -> CreateTopicsGuard.create());
  }

  @Override
  public CompletableFuture<CreateTopicsResponseData> handle(
      Call call, CreateTopicsRequestData request) {
    List<CreatableTopicResult> results = new ArrayList<>();
    var mentions = Mentions.of(request.topics(), CreatableTopic::name);
    for (CreatableTopic topic : mentions.repeated()) {
      var refusal = Outcome.refused(Errors.INVALID_REQUEST, Mentions.REPEATED);
      results.add(result(topic.name(), refusal));
    }
    List<NewTopic> wanted = new ArrayList<>();
    for (CreatableTopic topic : mentions.single()) {
      try {
        if (request.topics().size() > MAX_TOPICS_PER_REQUEST) {
          throw new Refusal(Errors.POLICY_VIOLATION, TOO_MANY);
        }
        wanted.add(
            new NewTopic(
                topic.name(),
                topic.numPartitions(),
                topic.replicationFactor(),
                assignments(topic),
                configs(topic)));
      } catch (Refusal refusal) {
        results.add(result(topic.name(), refusal.outcome()));
      }
    }
    return controller
        .createTopics(wanted, request.validateOnly())
        .thenApply(outcomes -> complete(results, wanted, outcomes));
  }

  private static List<List<Integer>> assignments(CreatableTopic topic) throws Refusal {
    List<List<Integer>> assignments = new ArrayList<>();
    for (int index = 0; index < topic.assignments().size(); index++) {
      CreatableReplicaAssignment assignment = topic.assignments().find(index);
      if (assignment == null) {
        throw new Refusal(
            Errors.INVALID_REPLICA_ASSIGNMENT,
            "The assignment must list each partition once, from 0 on, but lacks " + index + ".");
      }
      assignments.add(assignment.brokerIds());
    }
    return assignments;
  }

  private static Map<String, String> configs(CreatableTopic topic) throws Refusal {
    Map<String, String> configs = new HashMap<>();
    for (CreatableTopicConfig config : topic.configs()) {
      if (config.value() == null) {
        throw new Refusal(
            Errors.INVALID_CONFIG,
            "The value of " + ConfigException.printable(config.name()) + " cannot be null.");
      }
      configs.put(config.name(), config.value());
    }
    return configs;
  }

  private CreateTopicsResponseData complete(
      List<CreatableTopicResult> results,
      List<NewTopic> wanted,
      List<Outcome<TopicImage>> outcomes) {
    // Topics made together mostly have the same configs, and the full list is some 2 KB of objects.
    Map<Map<String, String>, List<CreatableTopicConfigs>> described = new HashMap<>();
    for (int i = 0; i < wanted.size(); i++) {
      Outcome<TopicImage> outcome = outcomes.get(i);
      CreatableTopicResult result = result(wanted.get(i).name(), outcome);
      if (outcome.succeeded()) {
        TopicImage topic = outcome.value();
        result
            .setTopicId(topic.id())
            .setNumPartitions(topic.partitions().size())
            .setReplicationFactor((short) topic.partitions().get(0).replicas().size())
            .setConfigs(described.computeIfAbsent(topic.configs(), this::describe));
      }
      results.add(result);
    }
    var response = new CreateTopicsResponseData();
    KeyedLists.fill(
        response.topics(), results, CreatableTopicResult::name, CreatableTopicResult::setName);
    return response;
  }

  private List<CreatableTopicConfigs> describe(Map<String, String> own) {
    List<CreatableTopicConfigs> configs = new ArrayList<>();
    for (ConfigEntry entry : Descriptions.ofTopic(controller.image().brokerConfig(), own)) {
      configs.add(
          new CreatableTopicConfigs()
              .setName(entry.setting().name())
              .setValue(entry.value())
              .setConfigSource(entry.source().id()));
    }
    return configs;
  }

  private static CreatableTopicResult result(String name, Outcome<?> outcome) {
    return new CreatableTopicResult()
        .setName(name)
        .setErrorCode(outcome.error().code())
        .setErrorMessage(outcome.message());
  }
}
