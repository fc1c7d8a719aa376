package dev.freshet.server.api.topics;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.ListPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.ListPartitionReassignmentsResponseData;
import org.apache.kafka.common.message.ListPartitionReassignmentsResponseData.OngoingPartitionReassignment;
import org.apache.kafka.common.message.ListPartitionReassignmentsResponseData.OngoingTopicReassignment;

/**
 * ListPartitionReassignments, which has one version. A null list means every topic; what does not
 * exist or is not moving is left out. {@code kafka-topics --describe} and most consoles ask, so it
 * is answered from this broker's image and works without a quorum.
 */
final class ListPartitionReassignmentsHandler
    implements Handler<ListPartitionReassignmentsRequestData> {
  private final Controller controller;

  ListPartitionReassignmentsHandler(Controller controller) {
    this.controller = controller;
  }

  Api<ListPartitionReassignmentsRequestData> api() {
    return new Api<>(
        "ListPartitionReassignments",
        46,
        0,
        0,
        0,
        () -> new ListPartitionReassignmentsRequestData(),
        this,
        () -> ListPartitionReassignmentsGuard.create());
  }

  @Override
  public CompletableFuture<ListPartitionReassignmentsResponseData> handle(
      Call call, ListPartitionReassignmentsRequestData request) {
    MetadataImage image = controller.image();
    var response = new ListPartitionReassignmentsResponseData().setErrorMessage(null);
    if (request.topics() == null) {
      for (TopicImage topic : image.topics()) {
        add(response, topic, IntStream.range(0, topic.partitions().size()));
      }
    } else {
      for (var asked : request.topics()) {
        TopicImage topic = image.topic(asked.name());
        if (topic != null) {
          add(response, topic, asked.partitionIndexes().stream().mapToInt(index -> index));
        }
      }
    }
    return completedFuture(response);
  }

  private static void add(
      ListPartitionReassignmentsResponseData response, TopicImage topic, IntStream indexes) {
    List<PartitionImage> partitions = topic.partitions();
    List<OngoingPartitionReassignment> moving =
        indexes
            .filter(
                index ->
                    index >= 0
                        && index < partitions.size()
                        && partitions.get(index).isReassigning())
            .mapToObj(index -> describe(index, partitions.get(index)))
            .toList();
    if (!moving.isEmpty()) {
      response
          .topics()
          .add(new OngoingTopicReassignment().setName(topic.name()).setPartitions(moving));
    }
  }

  private static OngoingPartitionReassignment describe(int index, PartitionImage partition) {
    return new OngoingPartitionReassignment()
        .setPartitionIndex(index)
        .setReplicas(partition.replicas())
        .setAddingReplicas(partition.adding())
        .setRemovingReplicas(partition.removing());
  }
}
