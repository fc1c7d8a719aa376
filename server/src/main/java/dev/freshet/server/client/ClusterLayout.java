package dev.freshet.server.client;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.jspecify.annotations.Nullable;

/** One Metadata answer: the live brokers, and who leads the partitions that were asked about. */
public final class ClusterLayout {
  private final MetadataResponseData answer;
  private final Map<Integer, BrokerAddress> brokers = new TreeMap<>();
  private final Map<NamedPartition, Integer> leaderIds = new TreeMap<>();

  ClusterLayout(MetadataResponseData answer) {
    this.answer = answer;
    for (MetadataResponseBroker broker : answer.brokers()) {
      brokers.put(
          broker.nodeId(), new BrokerAddress(broker.nodeId(), broker.host(), broker.port()));
    }
    for (MetadataResponseTopic topic : answer.topics()) {
      for (MetadataResponsePartition partition : topic.partitions()) {
        leaderIds.put(
            new NamedPartition(topic.name(), partition.partitionIndex()), partition.leaderId());
      }
    }
  }

  /** In the order of their ids. */
  public List<BrokerAddress> brokers() {
    return List.copyOf(brokers.values());
  }

  public @Nullable String rackOf(BrokerAddress broker) {
    return answer.brokers().find(broker.nodeId()).rack();
  }

  /** Each has an error code of its own. */
  public List<MetadataResponseTopic> topics() {
    return List.copyOf(answer.topics());
  }

  /** Those of all the topics that exist, sorted. */
  public List<NamedPartition> partitions() {
    return List.copyOf(leaderIds.keySet());
  }

  /** Null if the partition has no leader, or does not exist. */
  @Nullable BrokerAddress leaderOf(NamedPartition partition) {
    return brokers.get(leaderIds.getOrDefault(partition, -1));
  }

  /** Sorts partitions by their leaders, and leaves out those that have none. */
  Map<BrokerAddress, List<NamedPartition>> byLeader(Collection<NamedPartition> partitions) {
    Map<BrokerAddress, List<NamedPartition>> led = new LinkedHashMap<>();
    for (NamedPartition partition : partitions) {
      BrokerAddress leader = leaderOf(partition);
      if (leader != null) {
        led.computeIfAbsent(leader, unused -> new ArrayList<>()).add(partition);
      }
    }
    return led;
  }
}
