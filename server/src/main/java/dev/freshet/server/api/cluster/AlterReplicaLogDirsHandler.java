package dev.freshet.server.api.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Guard;
import dev.freshet.server.api.Handler;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.security.acl.Operation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.AlterReplicaLogDirsRequestData;
import org.apache.kafka.common.message.AlterReplicaLogDirsRequestData.AlterReplicaLogDir;
import org.apache.kafka.common.message.AlterReplicaLogDirsRequestData.AlterReplicaLogDirTopic;
import org.apache.kafka.common.message.AlterReplicaLogDirsResponseData;
import org.apache.kafka.common.message.AlterReplicaLogDirsResponseData.AlterReplicaLogDirPartitionResult;
import org.apache.kafka.common.message.AlterReplicaLogDirsResponseData.AlterReplicaLogDirTopicResult;
import org.apache.kafka.common.protocol.Errors;

/**
 * AlterReplicaLogDirs; v2 is flexible. A replica never moves between the folders of one broker, so
 * this only confirms the folder that it is in. {@code kafka-reassign-partitions} asks whenever a
 * plan names folders, and repeats until a new replica has arrived.
 */
final class AlterReplicaLogDirsHandler implements Handler<AlterReplicaLogDirsRequestData> {
  private final Controller controller;
  private final Partitions partitions;

  private interface Verdict {
    Errors on(String folder, String topic, int index);
  }

  AlterReplicaLogDirsHandler(Controller controller, Partitions partitions) {
    this.controller = controller;
    this.partitions = partitions;
  }

  Api<AlterReplicaLogDirsRequestData> api() {
    return new Api<>(
        "AlterReplicaLogDirs",
        34,
        1,
        2,
        2,
        () -> new AlterReplicaLogDirsRequestData(),
        this,
        () ->
            Guard.onCluster(
                Operation.ALTER,
                (request, version, error) -> answer(request, (folder, topic, index) -> error)));
  }

  @Override
  public CompletableFuture<AlterReplicaLogDirsResponseData> handle(
      Call call, AlterReplicaLogDirsRequestData request) {
    return completedFuture(answer(request, this::check));
  }

  private Errors check(String folder, String topicName, int index) {
    MetadataImage image = controller.image();
    if (image.brokerConfig().logDirs().stream().noneMatch(dir -> dir.toString().equals(folder))) {
      return Errors.LOG_DIR_NOT_FOUND;
    }
    TopicImage topic = image.topic(topicName);
    Partition replica = topic == null ? null : partitions.replica(topic.id(), index);
    if (replica == null) {
      return Errors.REPLICA_NOT_AVAILABLE;
    }
    return folder.equals(String.valueOf(replica.log().directory().getParent()))
        ? Errors.NONE
        : Errors.POLICY_VIOLATION;
  }

  private static AlterReplicaLogDirsResponseData answer(
      AlterReplicaLogDirsRequestData request, Verdict verdict) {
    Map<String, AlterReplicaLogDirTopicResult> results = new LinkedHashMap<>();
    for (AlterReplicaLogDir folder : request.dirs()) {
      for (AlterReplicaLogDirTopic topic : folder.topics()) {
        var result =
            results.computeIfAbsent(
                topic.name(), name -> new AlterReplicaLogDirTopicResult().setTopicName(name));
        for (int index : topic.partitions()) {
          result
              .partitions()
              .add(
                  new AlterReplicaLogDirPartitionResult()
                      .setPartitionIndex(index)
                      .setErrorCode(verdict.on(folder.path(), topic.name(), index).code()));
        }
      }
    }
    return new AlterReplicaLogDirsResponseData().setResults(List.copyOf(results.values()));
  }
}
