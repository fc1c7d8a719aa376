package dev.freshet.server.metadata;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.TopicSettings;
import dev.freshet.server.metadata.MetadataRecord.DeletionForgotten;
import dev.freshet.server.metadata.MetadataRecord.FoldersRemoved;
import dev.freshet.server.metadata.MetadataRecord.PartitionsAdded;
import dev.freshet.server.metadata.MetadataRecord.TopicCreated;
import dev.freshet.server.metadata.MetadataRecord.TopicDeleted;
import dev.freshet.server.runtime.Ids;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/** Decides on the creation, growth and deletion of topics. It does no I/O. */
final class TopicRules {
  /** Kafka keeps its metadata under this name, and its tools treat such folders specially. */
  private static final String RESERVED_NAME = "__cluster_metadata";

  private final RandomGenerator random;

  TopicRules(RandomGenerator random) {
    this.random = random;
  }

  TopicImage create(Decision decision, NewTopic wanted) throws Refusal {
    checkName(decision.draft().topics(), wanted.name());
    try {
      TopicSettings.validate(wanted.configs());
    } catch (ConfigException e) {
      throw Refusal.of(e);
    }
    List<PartitionImage> partitions =
        wanted.assignments().isEmpty() ? place(decision, wanted) : assign(decision, wanted);
    var topic = new TopicImage(wanted.name(), unusedId(decision), partitions, wanted.configs());
    decision.addIfItFits(new TopicCreated(topic));
    return topic;
  }

  private static void checkName(Topics topics, String name) throws Refusal {
    String problem = TopicNames.problem(name);
    if (problem != null) {
      throw new Refusal(Errors.INVALID_TOPIC_EXCEPTION, problem);
    }
    if (name.equals(RESERVED_NAME)) {
      throw new Refusal(Errors.INVALID_REQUEST, "The name " + name + " is reserved.");
    }
    if (topics.byName().get(name) != null) {
      // Applications match on these words.
      throw new Refusal(Errors.TOPIC_ALREADY_EXISTS, "Topic '" + name + "' already exists.");
    }
    String other = topics.collidingWith(name);
    if (other != null) {
      throw new Refusal(
          Errors.INVALID_TOPIC_EXCEPTION,
          "Topic '%s' collides with topic '%s': names must differ in more than '.' and '_'."
              .formatted(name, other));
    }
  }

  private static List<PartitionImage> place(Decision decision, NewTopic wanted) throws Refusal {
    BrokerConfig config = decision.before().brokerConfig();
    int count =
        wanted.partitions() == NewTopic.DEFAULT
            ? config.get(BrokerSettings.NUM_PARTITIONS)
            : wanted.partitions();
    int replicationFactor =
        wanted.replicationFactor() == NewTopic.DEFAULT
            ? config.get(BrokerSettings.DEFAULT_REPLICATION_FACTOR)
            : wanted.replicationFactor();
    if (count < 1) {
      throw new Refusal(
          Errors.INVALID_PARTITIONS,
          "A topic needs 1 partition or more; -1 asks for the broker's default.");
    }
    checkRoom(decision, count, replicationFactor);
    return Placement.spread(decision.soFar(), count, replicationFactor, List.of());
  }

  private static List<PartitionImage> assign(Decision decision, NewTopic wanted) throws Refusal {
    if (wanted.partitions() != NewTopic.DEFAULT || wanted.replicationFactor() != NewTopic.DEFAULT) {
      throw new Refusal(
          Errors.INVALID_REQUEST,
          "With an assignment, the number of partitions and the replication factor must be -1.");
    }
    List<List<Integer>> assignments = wanted.assignments();
    checkRoom(decision, assignments.size(), assignments.get(0).size());
    return Placement.asAssigned(decision.before(), assignments, assignments.get(0).size());
  }

  private static void checkRoom(Decision decision, int added, int replicationFactor)
      throws Refusal {
    int limit = decision.before().brokerConfig().get(BrokerSettings.FRESHET_MAX_PARTITIONS);
    int existing = decision.draft().topics().partitionCount();
    if (added > limit - existing) {
      throw new Refusal(
          Errors.POLICY_VIOLATION,
          "Cannot add %d partitions to the %d that exist: freshet.max.partitions is %d. Delete topics or raise that setting."
              .formatted(added, existing, limit));
    }
    decision.requireRoom(added, replicationFactor);
  }

  private Uuid unusedId(Decision decision) {
    while (true) {
      Uuid id = Ids.random(random);
      if (decision.draft().topics().byId().get(id) == null
          && decision.before().deletedTopicIds.get(id) == null) {
        return id;
      }
    }
  }

  TopicImage ensureInternal(Decision decision, String name) throws Refusal {
    TopicImage existing = decision.draft().topics().byName().get(name);
    if (existing != null) {
      return existing;
    }
    BrokerConfig config = decision.before().brokerConfig();
    decision.exemptFromHeapShares();
    return create(decision, InternalTopics.plan(name, config, decision.before().brokers().size()));
  }

  TopicImage grow(Decision decision, NewPartitions wanted) throws Refusal {
    TopicImage topic = named(decision, wanted.topic());
    int existing = topic.partitions().size();
    if (wanted.totalCount() <= existing) {
      throw new Refusal(
          Errors.INVALID_PARTITIONS,
          "Topic '%s' already has %d partitions, and their number can only rise; %d were asked for."
              .formatted(topic.name(), existing, wanted.totalCount()));
    }
    if (topic.isInternal()) {
      throw new Refusal(
          Errors.INVALID_REQUEST,
          "Cannot add partitions to %s: its keys are placed by their number, so what it holds would be lost."
              .formatted(topic.name()));
    }
    int added = wanted.totalCount() - existing;
    List<List<Integer>> assignments = wanted.assignments();
    if (assignments != null && assignments.size() != added) {
      throw new Refusal(
          Errors.INVALID_REPLICA_ASSIGNMENT,
          "The assignment is for %d partitions, but %d are to be added."
              .formatted(assignments.size(), added));
    }
    int replicationFactor = topic.partitions().get(0).targetReplicas().size();
    checkRoom(decision, added, replicationFactor);
    decision.addIfItFits(
        new PartitionsAdded(
            topic.id(),
            assignments == null
                ? Placement.spread(decision.soFar(), added, replicationFactor, topic.partitions())
                : Placement.asAssigned(decision.before(), assignments, replicationFactor)));
    return named(decision, topic.name());
  }

  TopicImage delete(Decision decision, TopicRef ref) throws Refusal {
    TopicImage topic =
        ref instanceof TopicRef.ByName byName
            ? named(decision, byName.name())
            : decision.draft().topics().byId().get(((TopicRef.ById) ref).id());
    if (topic == null) {
      throw new Refusal(Errors.UNKNOWN_TOPIC_ID, "No topic has this id.");
    }
    decision.add(new TopicDeleted(topic.id()));
    return topic;
  }

  /** Notes that this broker holds no folder of these topics, and forgets those that none does. */
  static MetadataImage noteCleared(Decision decision, List<Uuid> topicIds) {
    int self = decision.before().brokerConfig().nodeId();
    // Any broker may have a folder: a replica can be moved off one while it is down.
    List<Integer> others = new ArrayList<>();
    for (BrokerImage broker : decision.before().brokers()) {
      if (broker.nodeId() != self) {
        others.add(broker.nodeId());
      }
    }
    for (Uuid id : topicIds) {
      Deletion deletion = decision.soFar().deletedTopicIds.get(id);
      if (deletion != null && deletion.clearedBy().containsAll(others)) {
        decision.add(new DeletionForgotten(id));
      } else if (deletion != null && !deletion.clearedBy().contains(self)) {
        decision.add(new FoldersRemoved(id, self));
      }
    }
    return decision.soFar();
  }

  static TopicImage named(Decision decision, String name) throws Refusal {
    TopicImage topic = decision.draft().topics().byName().get(name);
    if (topic == null) {
      throw new Refusal(Errors.UNKNOWN_TOPIC_OR_PARTITION, "No topic has this name.");
    }
    return topic;
  }
}
