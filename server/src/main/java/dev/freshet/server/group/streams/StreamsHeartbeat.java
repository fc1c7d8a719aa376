package dev.freshet.server.group.streams;

import dev.freshet.server.group.record.GroupRecordCodec;
import dev.freshet.server.group.record.Holdings;
import dev.freshet.server.group.record.StreamsMember;
import dev.freshet.server.group.record.StreamsMember.Endpoint;
import dev.freshet.server.group.record.TaskId;
import dev.freshet.server.group.record.Tasks;
import dev.freshet.server.group.record.Topology;
import dev.freshet.server.group.record.Topology.Subtopology;
import dev.freshet.server.group.registry.Refusal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * A StreamsGroupHeartbeat. What is null, or -1 for the timeout, is as it was in the one before.
 *
 * @param epoch the member's, or 0 to join, -1 to leave, -2 to leave until its next instance joins
 * @param topology comes with a join, and only then
 * @param owned the tasks that the member is running
 * @param shutdown asks that every member be told to stop
 * @param directoryEpoch that of the endpoints which the member knows
 */
public record StreamsHeartbeat(
    String groupId,
    String memberId,
    int epoch,
    Profile profile,
    @Nullable Topology topology,
    @Nullable Tasks owned,
    @Nullable Map<TaskId, Long> offsets,
    @Nullable Map<TaskId, Long> endOffsets,
    boolean shutdown,
    int directoryEpoch) {
  static final int LEAVING = -1;

  /** What the member says of itself. */
  public record Profile(
      @Nullable String instanceId,
      @Nullable String rackId,
      String clientId,
      String clientHost,
      int rebalanceTimeoutMs,
      @Nullable String processId,
      @Nullable Endpoint endpoint,
      @Nullable Map<String, String> tags) {}

  /** Refuses what is wrong whatever the state of the group. */
  public void check() throws Refusal {
    String flaw = flaw();
    if (flaw != null) {
      throw new Refusal(Errors.INVALID_REQUEST, flaw);
    }
    if (topology != null) {
      TopologyRules.check(topology);
    }
  }

  /** A join says all there is to say, so nothing of the old stays. */
  StreamsMember appliedTo(StreamsMember stored) {
    StreamsMember old = topology == null ? stored : StreamsMember.BLANK;
    return new StreamsMember(
        profile.instanceId() != null ? profile.instanceId() : old.instanceId(),
        profile.rackId() != null ? profile.rackId() : old.rackId(),
        profile.clientId(),
        profile.clientHost(),
        profile.rebalanceTimeoutMs() != -1
            ? profile.rebalanceTimeoutMs()
            : old.rebalanceTimeoutMs(),
        topology != null ? topology.epoch() : old.topologyEpoch(),
        profile.processId() != null ? profile.processId() : old.processId(),
        profile.endpoint() != null ? profile.endpoint() : old.endpoint(),
        profile.tags() != null ? profile.tags() : old.tags());
  }

  private @Nullable String flaw() {
    if (Stream.of(groupId, memberId, profile.instanceId(), profile.rackId())
        .anyMatch(id -> id != null && id.isBlank())) {
      return "The id of a group, member, instance or rack cannot be empty.";
    }
    if (!texts().allMatch(GroupRecordCodec::canStore)) {
      return "An id, a tag or a config is longer than " + Short.MAX_VALUE + " bytes.";
    }
    if (epoch < Holdings.AWAY || (epoch == Holdings.AWAY && profile.instanceId() == null)) {
      return "The member epoch is "
          + epoch
          + ". It must be at least -1, or -2 with an instance id.";
    }
    if ((epoch == Holdings.JOINING) != (topology != null)) {
      return "A member must give its topology when it joins, and only then.";
    }
    if (epoch == Holdings.JOINING && profile.rebalanceTimeoutMs() == -1) {
      return "A member that joins must give its rebalance timeout.";
    }
    return epoch == Holdings.JOINING && (owned == null || !owned.isEmpty())
        ? "A member that joins must report empty lists of tasks."
        : null;
  }

  /** All that is stored, or sent back in a description. Topic names have a stricter rule. */
  private Stream<String> texts() {
    List<@Nullable String> texts = new ArrayList<>();
    Collections.addAll(
        texts,
        groupId,
        memberId,
        profile.instanceId(),
        profile.rackId(),
        profile.clientId(),
        profile.processId(),
        profile.endpoint() == null ? null : profile.endpoint().host());
    Consumer<Map<String, String>> pairs =
        map -> map.forEach((key, value) -> Collections.addAll(texts, key, value));
    pairs.accept(Objects.requireNonNullElse(profile.tags(), Map.of()));
    for (Subtopology subtopology :
        Objects.requireNonNullElse(topology, Topology.NONE).subtopologies()) {
      texts.add(subtopology.id());
      subtopology.changelogs().forEach(topic -> pairs.accept(topic.configs()));
      subtopology.repartitionSources().forEach(topic -> pairs.accept(topic.configs()));
    }
    return texts.stream().filter(Objects::nonNull);
  }
}
