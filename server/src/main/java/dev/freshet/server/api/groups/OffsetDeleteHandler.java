package dev.freshet.server.api.groups;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.group.offsets.OffsetDeletion;
import dev.freshet.server.group.offsets.PartitionName;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.runtime.KeyedLists;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.message.OffsetDeleteResponseData.OffsetDeleteResponsePartition;
import org.apache.kafka.common.message.OffsetDeleteResponseData.OffsetDeleteResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/** OffsetDelete, which has one version. */
final class OffsetDeleteHandler implements Handler<OffsetDeleteRequestData> {
  private final GroupCoordinator groups;
  private final Controller controller;

  OffsetDeleteHandler(GroupCoordinator groups, Controller controller) {
    this.groups = groups;
    this.controller = controller;
  }

  Api<OffsetDeleteRequestData> api() {
    return new Api<>(
        "OffsetDelete",
        47,
        0,
        0,
        Api.NEVER_FLEXIBLE,
        () -> new OffsetDeleteRequestData(),
        this,
        () -> new OffsetDeleteGuard());
  }

  @Override
  public CompletableFuture<OffsetDeleteResponseData> handle(
      Call call, OffsetDeleteRequestData request) {
    MetadataImage image = controller.image();
    Set<PartitionName> asked = new LinkedHashSet<>();
    Set<PartitionName> existing = new HashSet<>();
    for (var askedTopic : request.topics()) {
      TopicImage topic = image.topic(askedTopic.name());
      for (var partition : askedTopic.partitions()) {
        var name = new PartitionName(askedTopic.name(), partition.partitionIndex());
        asked.add(name);
        if (topic != null && name.index() >= 0 && name.index() < topic.partitions().size()) {
          existing.add(name);
        }
      }
    }
    CompletableFuture<OffsetDeletion> result = groups.deleteOffsets(request.groupId(), existing);
    call.tookEffect();
    return result.thenApply(deletion -> answer(asked, existing, deletion));
  }

  private static OffsetDeleteResponseData answer(
      Set<PartitionName> asked, Set<PartitionName> existing, OffsetDeletion deletion) {
    var response = new OffsetDeleteResponseData().setErrorCode(deletion.error().code());
    if (deletion.error() != Errors.NONE) {
      return response;
    }
    Map<String, List<OffsetDeleteResponsePartition>> byTopic = new LinkedHashMap<>();
    for (PartitionName name : asked) {
      var partition = new OffsetDeleteResponsePartition().setPartitionIndex(name.index());
      if (!existing.contains(name)) {
        partition.setErrorCode(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
      } else if (deletion.topicsInUse().contains(name.topic())) {
        partition.setErrorCode(Errors.GROUP_SUBSCRIBED_TO_TOPIC.code());
      }
      byTopic.computeIfAbsent(name.topic(), topic -> new ArrayList<>()).add(partition);
    }
    List<OffsetDeleteResponseTopic> topics = new ArrayList<>();
    byTopic.forEach(
        (name, partitions) -> {
          var topic = new OffsetDeleteResponseTopic().setName(name);
          KeyedLists.fillNumbered(
              topic.partitions(),
              partitions,
              OffsetDeleteResponsePartition::partitionIndex,
              OffsetDeleteResponsePartition::setPartitionIndex);
          topics.add(topic);
        });
    KeyedLists.fill(
        response.topics(),
        topics,
        OffsetDeleteResponseTopic::name,
        OffsetDeleteResponseTopic::setName);
    return response;
  }
}
