package dev.freshet.server.metadata.cluster;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.TopicSettings;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.ConfigResource;
import dev.freshet.server.metadata.Dealer;
import dev.freshet.server.metadata.Decision;
import dev.freshet.server.metadata.InternalTopics;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.MetadataRecord.BrokerChanged;
import dev.freshet.server.metadata.MetadataRecord.ConfigsSet;
import dev.freshet.server.metadata.MetadataRecord.LevelSupported;
import dev.freshet.server.metadata.MetadataRecord.NodeRemoved;
import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.metadata.Refusal;
import dev.freshet.server.metadata.TopicImage;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;

/** Decides on the coming and going of brokers, and on what that does to their partitions. */
public final class BrokerRules {
  private BrokerRules() {}

  /**
   * Records a broker's start. It begins fenced, and is trusted only with what it must still have.
   *
   * @param cleanEpoch the epoch in which it last stopped cleanly
   */
  static void register(Decision decision, BrokerImage broker, int level, long cleanEpoch) {
    int nodeId = broker.nodeId();
    MetadataImage before = decision.before();
    BrokerImage last = before.broker(nodeId);
    decision.add(new LevelSupported(nodeId, level));
    decision.add(new BrokerChanged(broker));
    var edits = new PartitionEdits(decision);
    edits.forEach(
        partition -> partition.replicas().contains(nodeId),
        draft -> {
          draft.clearFailed(nodeId);
          if (last == null || !keptItsFolders(last, broker)) {
            draft.disown(nodeId);
          } else if (last.epoch() != cleanEpoch && !before.syncedEveryWrite(last, draft.topic)) {
            draft.distrust(nodeId);
          }
        });
    edits.commit();
  }

  static boolean keptItsFolders(BrokerImage last, BrokerImage next) {
    return next.directories().keySet().containsAll(last.directories().keySet());
  }

  /** Changes the states of brokers at once, so that none is elected only to be fenced. */
  static void changeStates(Decision decision, List<BrokerImage> changed) {
    Set<Integer> nodeIds = new HashSet<>();
    for (BrokerImage broker : changed) {
      decision.add(new BrokerChanged(broker));
      nodeIds.add(broker.nodeId());
    }
    if (!nodeIds.isEmpty()) {
      var edits = new PartitionEdits(decision);
      edits.forEach(partition -> !Collections.disjoint(nodeIds, partition.replicas()), draft -> {});
      edits.commit();
    }
  }

  /** Forgets a node that is gone for good. Partitions keep naming it until they are reassigned. */
  public static Integer unregister(Decision decision, int nodeId) throws Refusal {
    BrokerImage broker = decision.soFar().broker(nodeId);
    if (broker == null && decision.soFar().supportedLevel(nodeId) < 0) {
      throw new Refusal(
          Errors.BROKER_ID_NOT_REGISTERED, "Broker " + nodeId + " is not registered.");
    }
    if (broker != null && broker.isLive()) {
      throw new Refusal(
          Errors.INVALID_REQUEST,
          "Broker " + nodeId + " is running. Move its replicas away and stop it first.");
    }
    decision.add(new NodeRemoved(nodeId));
    var edits = new PartitionEdits(decision);
    edits.forEach(
        partition -> partition.replicas().contains(nodeId), draft -> draft.distrust(nodeId));
    edits.commit();
    return nodeId;
  }

  /** Forgets a node that was only a controller. One that is a broker too is known as that. */
  public static Integer unregisterController(Decision decision, int nodeId) throws Refusal {
    if (decision.soFar().broker(nodeId) != null) {
      throw new Refusal(
          Errors.CONTROLLER_ID_NOT_REGISTERED,
          "Node " + nodeId + " is registered as a broker. Run kafka-cluster unregister instead.");
    }
    if (decision.soFar().supportedLevel(nodeId) < 0) {
      throw new Refusal(
          Errors.CONTROLLER_ID_NOT_REGISTERED, "Controller " + nodeId + " is not registered.");
    }
    decision.add(new NodeRemoved(nodeId));
    return nodeId;
  }

  /** Gives the coordinators' topics the replicas and the minimum that more brokers now allow. */
  static void growInternalTopics(Decision decision) {
    BrokerConfig config = decision.before().brokerConfig();
    List<BrokerImage> active =
        decision.before().brokers().stream().filter(BrokerImage::isActive).toList();
    for (NewTopic plan : InternalTopics.plans(config, decision.before().brokers().size())) {
      TopicImage topic = decision.before().topic(plan.name());
      if (topic != null && addReplicas(decision, topic, plan.replicationFactor(), active)) {
        raiseMinimum(decision, topic, plan);
      }
    }
  }

  private static boolean addReplicas(
      Decision decision, TopicImage topic, int count, List<BrokerImage> brokers) {
    var edits = new PartitionEdits(decision);
    var dealer = new Dealer(edits.image(), brokers, topic.partitions());
    for (int index = 0; index < topic.partitions().size(); index++) {
      List<Integer> replicas = topic.partitions().get(index).targetReplicas();
      List<Integer> more = dealer.extend(replicas, count);
      if (more.size() > replicas.size()) {
        PartitionDraft draft = edits.draftOf(topic, index);
        draft.reassign(more);
        edits.keep(draft);
      }
    }
    return edits.commit() > 0;
  }

  /** Replicas that are still being added do not count, so this refuses no write meanwhile. */
  private static void raiseMinimum(Decision decision, TopicImage topic, NewTopic plan) {
    String key = TopicSettings.MIN_INSYNC_REPLICAS.name();
    String planned = plan.configs().get(key);
    String current = topic.configs().get(key);
    if (planned != null
        && current != null
        && Integer.parseInt(planned) > Integer.parseInt(current.strip())) {
      Map<String, String> configs = new HashMap<>(topic.configs());
      configs.put(key, planned);
      decision.add(new ConfigsSet(ConfigResource.topic(topic.name()), configs));
    }
  }
}
