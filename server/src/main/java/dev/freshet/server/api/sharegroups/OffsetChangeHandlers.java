package dev.freshet.server.api.sharegroups;

import dev.freshet.server.group.ShareGroupCoordinator;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.share.OffsetChange;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.runtime.KeyedLists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData.AlterShareGroupOffsetsRequestTopic;
import org.apache.kafka.common.message.AlterShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.AlterShareGroupOffsetsResponseData.AlterShareGroupOffsetsResponsePartition;
import org.apache.kafka.common.message.AlterShareGroupOffsetsResponseData.AlterShareGroupOffsetsResponseTopic;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsResponseData.DeleteShareGroupOffsetsResponseTopic;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** AlterShareGroupOffsets and DeleteShareGroupOffsets, for groups without members. */
final class OffsetChangeHandlers {
  private final ShareGroupCoordinator groups;
  private final Supplier<MetadataImage> images;

  OffsetChangeHandlers(ShareGroupCoordinator groups, Supplier<MetadataImage> images) {
    this.groups = groups;
    this.images = images;
  }

  CompletableFuture<AlterShareGroupOffsetsResponseData> alter(
      AlterShareGroupOffsetsRequestData request) {
    MetadataImage image = images.get();
    Map<PartitionId, Long> starts = new HashMap<>();
    List<AlterShareGroupOffsetsResponseTopic> results = new ArrayList<>();
    for (var asked : request.topics()) {
      TopicImage topic = image.topic(asked.topicName());
      Uuid id = topic == null ? Uuid.ZERO_UUID : topic.id();
      int count = topic == null ? 0 : topic.partitions().size();
      IntFunction<Errors> errors =
          index -> index >= 0 && index < count ? Errors.NONE : Errors.UNKNOWN_TOPIC_OR_PARTITION;
      results.add(altered(asked, errors).setTopicId(id));
      for (var partition : asked.partitions()) {
        if (errors.apply(partition.partitionIndex()) == Errors.NONE) {
          starts.put(new PartitionId(id, partition.partitionIndex()), partition.startOffset());
        }
      }
    }
    return groups
        .alterOffsets(request.groupId(), starts)
        .thenApply(
            change -> {
              var response =
                  new AlterShareGroupOffsetsResponseData()
                      .setErrorCode(change.error().code())
                      .setErrorMessage(messageOf(change));
              if (change.error() == Errors.NONE) {
                KeyedLists.fill(
                    response.responses(),
                    results,
                    AlterShareGroupOffsetsResponseTopic::topicName,
                    AlterShareGroupOffsetsResponseTopic::setTopicName);
              }
              return response;
            });
  }

  static AlterShareGroupOffsetsResponseTopic altered(
      AlterShareGroupOffsetsRequestTopic asked, IntFunction<Errors> errors) {
    var result = new AlterShareGroupOffsetsResponseTopic().setTopicName(asked.topicName());
    for (var partition : asked.partitions()) {
      Errors error = errors.apply(partition.partitionIndex());
      result
          .partitions()
          .add(
              new AlterShareGroupOffsetsResponsePartition()
                  .setPartitionIndex(partition.partitionIndex())
                  .setErrorCode(error.code())
                  .setErrorMessage(error == Errors.NONE ? null : error.message()));
    }
    return result;
  }

  CompletableFuture<DeleteShareGroupOffsetsResponseData> delete(
      DeleteShareGroupOffsetsRequestData request) {
    MetadataImage image = images.get();
    Map<String, Uuid> ids = new LinkedHashMap<>();
    for (var asked : request.topics()) {
      TopicImage topic = image.topic(asked.topicName());
      ids.put(asked.topicName(), topic == null ? Uuid.ZERO_UUID : topic.id());
    }
    return groups
        .deleteOffsets(request.groupId(), new HashSet<>(ids.values()))
        .thenApply(
            change -> {
              var response =
                  new DeleteShareGroupOffsetsResponseData()
                      .setErrorCode(change.error().code())
                      .setErrorMessage(messageOf(change));
              if (change.error() == Errors.NONE) {
                ids.forEach((name, id) -> response.responses().add(deleted(name, id, change)));
              }
              return response;
            });
  }

  private static DeleteShareGroupOffsetsResponseTopic deleted(
      String name, Uuid id, OffsetChange change) {
    if (!change.untouched().contains(id)) {
      return new DeleteShareGroupOffsetsResponseTopic().setTopicName(name).setTopicId(id);
    }
    var result = notDeleted(name, Errors.UNKNOWN_TOPIC_OR_PARTITION);
    return id.equals(Uuid.ZERO_UUID)
        ? result
        : result.setErrorMessage("The group has no offsets in this topic.");
  }

  static DeleteShareGroupOffsetsResponseTopic notDeleted(String name, Errors error) {
    return new DeleteShareGroupOffsetsResponseTopic()
        .setTopicName(name)
        .setErrorCode(error.code())
        .setErrorMessage(error.message());
  }

  private static @Nullable String messageOf(OffsetChange change) {
    return change.message() != null || change.error() == Errors.NONE
        ? change.message()
        : change.error().message();
  }
}
