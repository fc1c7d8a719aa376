package dev.freshet.server.group.streams;

import dev.freshet.server.config.GroupTiming;
import dev.freshet.server.config.StreamsGroupSettings;
import dev.freshet.server.group.assignor.AssignableTopic;
import dev.freshet.server.group.record.Topology;
import dev.freshet.server.group.registry.ClusterView;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the metadata means for one group with one topology. Immutable.
 *
 * @param topicsHash stands for the topology's topics and their partition counts
 */
record Circumstances(
    ClusterView view,
    long topicsHash,
    Layout layout,
    GroupTiming timing,
    StreamsGroupSettings.InForce settings) {
  /** Keeps the layout of the circumstances before, if their topics were the same. */
  static Circumstances of(
      String groupId, Topology topology, ClusterView view, @Nullable Circumstances before) {
    long hash = 0;
    for (String name : topology.topics()) {
      AssignableTopic topic = view.topic(name);
      hash =
          31 * hash
              + (topic == null ? 0 : topic.id().getMostSignificantBits() ^ topic.partitionCount());
    }
    return new Circumstances(
        view,
        hash,
        before != null && before.topicsHash == hash ? before.layout : new Layout(topology, view),
        view.timingOf(groupId, StreamsGroupSettings.TIMING),
        StreamsGroupSettings.inForce(view.brokerConfig(), view.configsOf(groupId)));
  }

  /** The configs whose change raises the group's epoch, as Kafka stores them. */
  Map<String, String> assignmentConfigs() {
    Map<String, String> configs = new HashMap<>();
    configs.put("num.standby.replicas", Integer.toString(settings.standbys()));
    if (!settings.requiredTags().isEmpty()) {
      configs.put("rack.aware.assignment.tags", String.join(",", settings.requiredTags()));
    }
    return configs;
  }
}
