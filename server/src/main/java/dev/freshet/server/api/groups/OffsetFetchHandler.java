package dev.freshet.server.api.groups;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.group.offsets.FetchedOffsets;
import dev.freshet.server.group.offsets.PartitionName;
import dev.freshet.server.group.record.CommittedOffset;
import dev.freshet.server.group.registry.MemberClaim;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.runtime.Futures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartitions;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopics;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * OffsetFetch. From version 2 null topics mean all, and an error is the group's rather than each
 * partition's. Version 5 adds the leader epoch, 7 a wait for open transactions, 8 many groups at
 * once, 9 the member (for KIP-848 groups only), and 10 names topics by id.
 */
final class OffsetFetchHandler implements Handler<OffsetFetchRequestData> {
  private final GroupCoordinator groups;
  private final Controller controller;

  OffsetFetchHandler(GroupCoordinator groups, Controller controller) {
    this.groups = groups;
    this.controller = controller;
  }

  Api<OffsetFetchRequestData> api() {
    return new Api<>(
        "OffsetFetch",
        9,
        1,
        10,
        6,
        () -> new OffsetFetchRequestData(),
        this,
        () -> new OffsetFetchGuard());
  }

  @Override
  public CompletableFuture<OffsetFetchResponseData> handle(
      Call call, OffsetFetchRequestData request) {
    short version = call.version();
    List<OffsetFetchRequestGroup> asked =
        version >= 8 ? request.groups() : List.of(SingleGroupOffsetFetch.toGroup(request));
    // Answering repeats would let a small request ask for an answer of any size.
    List<CompletableFuture<OffsetFetchResponseGroup>> answers = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (OffsetFetchRequestGroup group : asked) {
      if (seen.add(group.groupId())) {
        answers.add(fetch(group, version >= 10, request.requireStable()));
      }
    }
    call.tookEffect();
    return Futures.allOf(answers)
        .thenApply(
            all ->
                version >= 8
                    ? new OffsetFetchResponseData().setGroups(all)
                    : SingleGroupOffsetFetch.toResponse(version, request, all.get(0)));
  }

  private CompletableFuture<OffsetFetchResponseGroup> fetch(
      OffsetFetchRequestGroup group, boolean byId, boolean requireStable) {
    String groupId = group.groupId();
    MemberClaim claim =
        group.memberId() == null && group.memberEpoch() < 0
            ? null
            : new MemberClaim(
                Objects.requireNonNullElse(group.memberId(), ""), null, group.memberEpoch());
    if (group.topics() == null) {
      return groups
          .fetchOffsets(groupId, claim, null)
          .thenApply(fetched -> answer(groupId, fetched, allTopics(fetched, requireStable)));
    }
    MetadataImage image = controller.image();
    List<OffsetFetchResponseTopics> topics = new ArrayList<>();
    Map<PartitionName, OffsetFetchResponsePartitions> wanted = new HashMap<>();
    for (OffsetFetchRequestTopics asked : group.topics()) {
      String name = byId ? nameOf(image.topic(asked.topicId())) : asked.name();
      var topic = new OffsetFetchResponseTopics().setName(asked.name()).setTopicId(asked.topicId());
      topics.add(topic);
      for (int index : asked.partitionIndexes()) {
        var partition =
            new OffsetFetchResponsePartitions().setPartitionIndex(index).setCommittedOffset(-1);
        if (name == null) {
          topic.partitions().add(partition.setErrorCode(Errors.UNKNOWN_TOPIC_ID.code()));
        } else if (wanted.putIfAbsent(new PartitionName(name, index), partition) == null) {
          topic.partitions().add(partition);
        }
      }
    }
    return groups
        .fetchOffsets(groupId, claim, List.copyOf(wanted.keySet()))
        .thenApply(
            fetched -> {
              wanted.forEach((name, partition) -> fill(partition, name, fetched, requireStable));
              return answer(groupId, fetched, topics);
            });
  }

  private static @Nullable String nameOf(@Nullable TopicImage topic) {
    return topic == null ? null : topic.name();
  }

  private static List<OffsetFetchResponseTopics> allTopics(
      FetchedOffsets fetched, boolean requireStable) {
    Map<String, OffsetFetchResponseTopics> topics = new LinkedHashMap<>();
    fetched
        .offsets()
        .forEach(
            (name, offset) -> {
              var partition = new OffsetFetchResponsePartitions().setPartitionIndex(name.index());
              fill(partition, name, fetched, requireStable);
              topics
                  .computeIfAbsent(
                      name.topic(), topic -> new OffsetFetchResponseTopics().setName(topic))
                  .setTopicId(offset.topicId())
                  .partitions()
                  .add(partition);
            });
    return List.copyOf(topics.values());
  }

  private static void fill(
      OffsetFetchResponsePartitions partition,
      PartitionName name,
      FetchedOffsets fetched,
      boolean requireStable) {
    CommittedOffset offset = fetched.offsets().get(name);
    if (requireStable && fetched.unstable().contains(name)) {
      partition.setCommittedOffset(-1).setErrorCode(Errors.UNSTABLE_OFFSET_COMMIT.code());
    } else if (offset != null) {
      partition
          .setCommittedOffset(offset.offset())
          .setCommittedLeaderEpoch(offset.leaderEpoch())
          .setMetadata(offset.metadata());
    }
  }

  private static OffsetFetchResponseGroup answer(
      String groupId, FetchedOffsets fetched, List<OffsetFetchResponseTopics> topics) {
    return new OffsetFetchResponseGroup()
        .setGroupId(groupId)
        .setErrorCode(fetched.error().code())
        .setTopics(fetched.error() == Errors.NONE ? topics : List.of());
  }
}
