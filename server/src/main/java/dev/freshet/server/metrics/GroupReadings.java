package dev.freshet.server.metrics;

import dev.freshet.server.group.EndOffsets;
import dev.freshet.server.group.GroupProgress;
import dev.freshet.server.group.offsets.PartitionName;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metrics.LabelBudget.Detail;
import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.acl.Operation;
import dev.freshet.server.security.acl.ResourceType;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.protocol.Errors;

/** The rebalances and lag of the groups that a broker coordinates, as one caller may see them. */
final class GroupReadings {
  private static final int MAX_GROUPS = 2_000;

  /** Clients choose a group's id, and may make it 32 KiB long. */
  private static final int MAX_ID_LENGTH = 255;

  private final Access access;
  private final Readings readings;
  private final LabelBudget budget = new LabelBudget();
  private int namedGroups;

  GroupReadings(Access access, Readings readings) {
    this.access = access;
    this.readings = readings;
  }

  void add(List<GroupProgress> all, EndOffsets endOffsets, MetadataImage image) {
    List<GroupProgress> groups =
        all.stream()
            .filter(group -> access.may(Operation.DESCRIBE, ResourceType.GROUP, group.groupId()))
            .sorted(Comparator.comparing(GroupProgress::groupId))
            .toList();
    Set<PartitionName> wanted = new HashSet<>();
    groups.forEach(group -> wanted.addAll(group.standings().partitions().keySet()));
    wanted.removeIf(name -> !access.may(Operation.DESCRIBE, ResourceType.TOPIC, name.topic()));
    Map<PartitionName, Long> ends = endOffsets.of(wanted, image, new Deadline().leftMs()).join();
    if (ends.size() < wanted.size()
        || groups.stream().anyMatch(group -> group.standings().error() != Errors.NONE)) {
      readings.markIncomplete();
    }
    groups.forEach(group -> add(group, ends));
  }

  private void add(GroupProgress group, Map<PartitionName, Long> ends) {
    boolean named = group.groupId().length() <= MAX_ID_LENGTH && namedGroups++ < MAX_GROUPS;
    readings.add(
        Metric.REBALANCES, group.rebalances(), named ? group.groupId() : LabelBudget.OTHERS);
    Map<String, Map<Integer, Long>> lags = new TreeMap<>();
    group
        .standings()
        .partitions()
        .forEach(
            (name, standing) -> {
              Long end = ends.get(name);
              if (end != null) {
                lags.computeIfAbsent(name.topic(), topic -> new HashMap<>())
                    .put(name.index(), standing.lagBehind(end));
              }
            });
    lags.forEach(
        (topic, byPartition) -> {
          Detail detail = named ? budget.take(byPartition.size()) : Detail.NONE;
          byPartition.forEach(
              (index, lag) ->
                  readings.add(
                      Metric.LAG,
                      lag.doubleValue(),
                      detail.name(group.groupId()),
                      detail.name(topic),
                      detail.partition(index)));
        });
  }
}
