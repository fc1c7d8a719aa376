package dev.freshet.server.api.streams;

import dev.freshet.server.api.Call;
import dev.freshet.server.api.groups.ClientHost;
import dev.freshet.server.group.record.StreamsMember.Endpoint;
import dev.freshet.server.group.record.TaskId;
import dev.freshet.server.group.record.Tasks;
import dev.freshet.server.group.record.Topology;
import dev.freshet.server.group.record.Topology.Copartition;
import dev.freshet.server.group.record.Topology.InternalTopic;
import dev.freshet.server.group.record.Topology.Subtopology;
import dev.freshet.server.group.registry.Refusal;
import dev.freshet.server.group.streams.StreamsHeartbeat;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.CopartitionGroup;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.KeyValue;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TaskIds;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TaskOffset;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TopicInfo;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Turns a StreamsGroupHeartbeat into the coordinator's terms, within limits on its size. */
final class HeartbeatReader {
  /** Subtopologies, topic names, configs and members of copartition groups together. */
  private static final int MAX_TOPOLOGY_ENTRIES = 100_000;

  private HeartbeatReader() {}

  static StreamsHeartbeat read(Call call, StreamsGroupHeartbeatRequestData request) throws Refusal {
    List<List<TaskIds>> roles =
        Stream.of(request.activeTasks(), request.standbyTasks(), request.warmupTasks())
            .filter(Objects::nonNull)
            .toList();
    if (!roles.isEmpty() && roles.size() < 3) {
      throw new Refusal(
          Errors.INVALID_REQUEST, "A member must report its tasks of all three roles, or of none.");
    }
    var endpoint = request.userEndpoint();
    var heartbeat =
        new StreamsHeartbeat(
            request.groupId(),
            request.memberId(),
            request.memberEpoch(),
            new StreamsHeartbeat.Profile(
                request.instanceId(),
                request.rackId(),
                call.clientId(),
                ClientHost.of(call),
                request.rebalanceTimeoutMs(),
                request.processId(),
                endpoint == null ? null : new Endpoint(endpoint.host(), endpoint.port()),
                request.clientTags() == null ? null : pairs(request.clientTags())),
            request.topology() == null ? null : topology(request.topology()),
            roles.isEmpty()
                ? null
                : new Tasks(tasks(roles.subList(0, 1)), tasks(roles.subList(1, 3))),
            offsets(request.taskOffsets()),
            offsets(request.taskEndOffsets()),
            request.shutdownApplication(),
            request.endpointInformationEpoch());
    heartbeat.check();
    return heartbeat;
  }

  private static Topology topology(StreamsGroupHeartbeatRequestData.Topology topology)
      throws Refusal {
    List<Subtopology> subtopologies = new ArrayList<>();
    long entries = 0;
    for (var each : topology.subtopologies()) {
      entries += entriesOf(each);
      if (entries > MAX_TOPOLOGY_ENTRIES) {
        throw new Refusal(
            Errors.STREAMS_INVALID_TOPOLOGY,
            "A topology can list "
                + MAX_TOPOLOGY_ENTRIES
                + " subtopologies, topics and configs at most.");
      }
      if (!each.sourceTopicRegex().isEmpty()) {
        throw new Refusal(
            Errors.INVALID_REQUEST,
            "A streams group cannot read topics by a regular expression. Use group.protocol=classic.");
      }
      subtopologies.add(
          new Subtopology(
              each.subtopologyId(),
              each.sourceTopics(),
              topics(each.stateChangelogTopics()),
              each.repartitionSinkTopics(),
              topics(each.repartitionSourceTopics()),
              each.copartitionGroups().stream()
                  .map(
                      joined ->
                          new Copartition(joined.sourceTopics(), joined.repartitionSourceTopics()))
                  .toList()));
    }
    return new Topology(topology.epoch(), subtopologies);
  }

  private static long entriesOf(StreamsGroupHeartbeatRequestData.Subtopology subtopology) {
    long entries =
        1L + subtopology.sourceTopics().size() + subtopology.repartitionSinkTopics().size();
    entries +=
        Stream.concat(
                subtopology.stateChangelogTopics().stream(),
                subtopology.repartitionSourceTopics().stream())
            .mapToLong(topic -> 1L + topic.topicConfigs().size())
            .sum();
    for (CopartitionGroup joined : subtopology.copartitionGroups()) {
      entries += 1L + joined.sourceTopics().size() + joined.repartitionSourceTopics().size();
    }
    return entries;
  }

  private static List<InternalTopic> topics(List<TopicInfo> topics) {
    return topics.stream()
        .map(
            topic ->
                new InternalTopic(
                    topic.name(),
                    topic.partitions(),
                    topic.replicationFactor(),
                    pairs(topic.topicConfigs())))
        .toList();
  }

  private static Map<String, String> pairs(List<KeyValue> pairs) {
    return pairs.stream()
        .collect(Collectors.toMap(KeyValue::key, KeyValue::value, (first, last) -> last));
  }

  private static Set<TaskId> tasks(List<List<TaskIds>> roles) {
    Set<TaskId> tasks = new HashSet<>();
    roles.stream()
        .flatMap(List::stream)
        .forEach(
            ids ->
                ids.partitions()
                    .forEach(partition -> tasks.add(new TaskId(ids.subtopologyId(), partition))));
    return tasks;
  }

  private static @Nullable Map<TaskId, Long> offsets(@Nullable List<TaskOffset> offsets) {
    return offsets == null
        ? null
        : offsets.stream()
            .collect(
                Collectors.toMap(
                    each -> new TaskId(each.subtopologyId(), each.partition()),
                    TaskOffset::offset,
                    (first, last) -> last));
  }
}
