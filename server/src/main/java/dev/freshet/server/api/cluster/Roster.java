package dev.freshet.server.api.cluster;

import static dev.freshet.server.metadata.PartitionImage.NO_LEADER;

import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.Endpoint;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.Partitions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;

/** The cluster as the clients of one listener are told of it. */
final class Roster {
  /** The live brokers that have the listener, by node id. */
  private final Map<Integer, Member> members = new LinkedHashMap<>();

  record Member(BrokerImage broker, Endpoint endpoint) {}

  /**
   * Who serves a partition.
   *
   * @param error why there is no leader, if there is none
   */
  record Availability(Errors error, int leader, List<Integer> isr, List<Integer> offlineReplicas) {}

  Roster(MetadataImage image, String listenerName) {
    for (BrokerImage broker : image.liveBrokers()) {
      Endpoint endpoint = broker.endpoints().get(listenerName);
      if (endpoint != null) {
        members.put(broker.nodeId(), new Member(broker, endpoint));
      }
    }
  }

  Collection<Member> members() {
    return members.values();
  }

  /**
   * Where admin requests shall go. Any broker serves them; all name the same one, so that a client
   * reads its own changes.
   */
  int controllerId() {
    int stopping = -1;
    for (Member member : members.values()) {
      if (member.broker().isActive()) {
        return member.broker().nodeId();
      }
      stopping = member.broker().nodeId();
    }
    return stopping;
  }

  Availability availabilityOf(TopicImage topic, int index, Partitions local) {
    PartitionImage partition = topic.partitions().get(index);
    Partition led = local.get(topic.id(), index);
    // A single node's metadata never records that a log went offline, and a cluster's does later.
    boolean failedHere = led != null && !led.log().isOnline();
    List<Integer> offline = List.of();
    for (int nodeId : partition.replicas()) {
      if (!members.containsKey(nodeId)
          || partition.failed().contains(nodeId)
          || (failedHere && nodeId == partition.leader())) {
        offline = new ArrayList<>(offline);
        offline.add(nodeId);
      }
    }
    if (failedHere || !partition.hasLeader()) {
      return new Availability(Errors.LEADER_NOT_AVAILABLE, NO_LEADER, List.of(), offline);
    }
    return members.containsKey(partition.leader())
        ? new Availability(Errors.NONE, partition.leader(), partition.isr(), offline)
        : new Availability(Errors.LISTENER_NOT_FOUND, NO_LEADER, partition.isr(), offline);
  }

  List<Integer> onlyMembers(List<Integer> nodeIds) {
    return nodeIds.stream().filter(members::containsKey).toList();
  }
}
