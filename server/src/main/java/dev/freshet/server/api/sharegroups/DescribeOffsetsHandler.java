package dev.freshet.server.api.sharegroups;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.group.EndOffsets;
import dev.freshet.server.group.ShareGroupCoordinator;
import dev.freshet.server.group.ShareGroupCoordinator.Progress;
import dev.freshet.server.group.Standing;
import dev.freshet.server.group.offsets.PartitionName;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.runtime.Futures;
import dev.freshet.server.sharestate.StoredState;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsRequestData.DescribeShareGroupOffsetsRequestGroup;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsResponseData.DescribeShareGroupOffsetsResponseGroup;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsResponseData.DescribeShareGroupOffsetsResponsePartition;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsResponseData.DescribeShareGroupOffsetsResponseTopic;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * DescribeShareGroupOffsets. Version 1 adds the lag: the records from the start offset on that are
 * not yet done with. A partition without state, even one that does not exist, has the offset -1.
 */
final class DescribeOffsetsHandler implements Handler<DescribeShareGroupOffsetsRequestData> {
  private static final long END_OFFSETS_TIMEOUT_MS = 5000;

  private final ShareGroupCoordinator groups;
  private final EndOffsets endOffsets;
  private final Supplier<MetadataImage> images;

  DescribeOffsetsHandler(
      ShareGroupCoordinator groups, EndOffsets endOffsets, Supplier<MetadataImage> images) {
    this.groups = groups;
    this.endOffsets = endOffsets;
    this.images = images;
  }

  @Override
  public CompletableFuture<DescribeShareGroupOffsetsResponseData> handle(
      Call call, DescribeShareGroupOffsetsRequestData request) {
    List<CompletableFuture<DescribeShareGroupOffsetsResponseGroup>> answers = new ArrayList<>();
    Set<String> describedWhole = new HashSet<>();
    for (var group : request.groups()) {
      if (group.topics() != null) {
        answers.add(describeSome(group));
      } else if (describedWhole.add(group.groupId())) {
        answers.add(describeAll(group.groupId()));
      }
    }
    return Futures.allOf(answers).thenApply(new DescribeShareGroupOffsetsResponseData()::setGroups);
  }

  private CompletableFuture<DescribeShareGroupOffsetsResponseGroup> describeAll(String groupId) {
    return groups
        .progress(groupId)
        .thenCompose(
            progress -> {
              MetadataImage image = images.get();
              var answer = new DescribeShareGroupOffsetsResponseGroup().setGroupId(groupId);
              PartitionId.byTopic(progress.partitions().keySet())
                  .forEach(
                      (id, indexes) -> {
                        TopicImage topic = image.topic(id);
                        if (topic != null) {
                          answer.topics().add(blank(topic.name(), indexes).setTopicId(id));
                        }
                      });
              return fill(answer, progress, image);
            });
  }

  private CompletableFuture<DescribeShareGroupOffsetsResponseGroup> describeSome(
      DescribeShareGroupOffsetsRequestGroup group) {
    MetadataImage image = images.get();
    var answer = new DescribeShareGroupOffsetsResponseGroup().setGroupId(group.groupId());
    Set<PartitionId> existing = new HashSet<>();
    for (var asked : group.topics()) {
      TopicImage topic = image.topic(asked.topicName());
      var result = blank(asked.topicName(), asked.partitions());
      answer.topics().add(result);
      if (topic != null) {
        result.setTopicId(topic.id());
        asked.partitions().stream()
            .filter(index -> index >= 0 && index < topic.partitions().size())
            .forEach(index -> existing.add(new PartitionId(topic.id(), index)));
      }
    }
    return groups
        .progress(group.groupId(), existing)
        .thenCompose(progress -> fill(answer, progress, image));
  }

  static DescribeShareGroupOffsetsResponseTopic blank(String topic, List<Integer> indexes) {
    var result = new DescribeShareGroupOffsetsResponseTopic().setTopicName(topic);
    for (int index : indexes) {
      result
          .partitions()
          .add(
              new DescribeShareGroupOffsetsResponsePartition()
                  .setPartitionIndex(index)
                  .setStartOffset(-1));
    }
    return result;
  }

  static DescribeShareGroupOffsetsResponseGroup failed(String groupId, Errors error) {
    return new DescribeShareGroupOffsetsResponseGroup()
        .setGroupId(groupId)
        .setErrorCode(error.code())
        .setErrorMessage(error.message());
  }

  /** The ends are asked for after the states, so that none lies below its start offset. */
  private CompletableFuture<DescribeShareGroupOffsetsResponseGroup> fill(
      DescribeShareGroupOffsetsResponseGroup answer, Progress progress, MetadataImage image) {
    if (progress.error() != Errors.NONE) {
      return completedFuture(failed(answer.groupId(), progress.error()));
    }
    Set<PartitionName> lagging = new HashSet<>();
    List<Consumer<Map<PartitionName, Long>>> lags = new ArrayList<>();
    for (var topic : answer.topics()) {
      for (var result : topic.partitions()) {
        StoredState state =
            progress.partitions().get(new PartitionId(topic.topicId(), result.partitionIndex()));
        if (state == null) {
          continue;
        }
        result.setStartOffset(state.startOffset()).setLeaderEpoch(state.leaderEpoch());
        if (state.startOffset() >= 0) {
          var name = new PartitionName(topic.topicName(), result.partitionIndex());
          lagging.add(name);
          lags.add(ends -> setLag(result, state, ends.get(name)));
        }
      }
    }
    return endOffsets
        .of(lagging, image, END_OFFSETS_TIMEOUT_MS)
        .thenApply(
            ends -> {
              lags.forEach(lag -> lag.accept(ends));
              return answer;
            });
  }

  /**
   * Kafka stores no start before the first acknowledgement, and so shows none. One that a leader
   * has merely chosen, which has no count, is hidden likewise while its log has never had a record.
   */
  private static void setLag(
      DescribeShareGroupOffsetsResponsePartition result,
      StoredState state,
      @Nullable Long endOffset) {
    if (endOffset == null) {
      return;
    }
    if (endOffset == 0 && state.deliveryCompleteCount() < 0) {
      result.setStartOffset(-1);
    } else {
      int done = Math.max(0, state.deliveryCompleteCount());
      result.setLag(new Standing(state.startOffset(), done).lagBehind(endOffset));
    }
  }
}
