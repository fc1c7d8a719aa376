package dev.freshet.server.group;

import dev.freshet.server.client.Peers;
import dev.freshet.server.group.offsets.PartitionName;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.runtime.Futures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData;
import org.jspecify.annotations.Nullable;

/**
 * Finds where the leaders' logs end, for a group's lag. Others are asked where their current epoch
 * ends, which any broker may ask, whereas ListOffsets would need an ACL for each topic.
 */
public final class EndOffsets {
  private final Partitions partitions;
  private final @Nullable Peers peers;

  public EndOffsets(Partitions partitions, @Nullable Peers peers) {
    this.partitions = partitions;
    this.peers = peers;
  }

  /** Never fails. Leaves out the partitions whose leader is missing or does not answer in time. */
  public CompletableFuture<Map<PartitionName, Long>> of(
      Set<PartitionName> wanted, MetadataImage image, long timeoutMs) {
    Map<PartitionName, Long> ends = new ConcurrentHashMap<>();
    Map<Integer, OffsetForLeaderEpochRequestData> questions = new HashMap<>();
    for (PartitionName name : wanted) {
      Partition led = partitions.get(name.topic(), name.index());
      TopicImage topic = image.topic(name.topic());
      if (led != null) {
        if (led.log().isOnline()) {
          ends.put(name, led.log().end().offset());
        }
      } else if (topic != null && name.index() < topic.partitions().size()) {
        PartitionImage partition = topic.partitions().get(name.index());
        if (partition.hasLeader()) {
          add(
              name,
              partition.leaderEpoch(),
              questions.computeIfAbsent(
                  partition.leader(),
                  id -> new OffsetForLeaderEpochRequestData().setReplicaId(-1)));
        }
      }
    }
    List<CompletableFuture<Void>> answers = new ArrayList<>();
    if (peers != null) {
      for (var question : questions.entrySet()) {
        answers.add(
            peers
                .send(
                    question.getKey(),
                    question.getValue(),
                    4,
                    new OffsetForLeaderEpochResponseData(),
                    timeoutMs)
                .exceptionally(lost -> new OffsetForLeaderEpochResponseData())
                .thenAccept(answer -> note(answer, ends)));
      }
    }
    return Futures.allOf(answers).thenApply(done -> ends);
  }

  private static void add(PartitionName name, int epoch, OffsetForLeaderEpochRequestData question) {
    OffsetForLeaderTopic topic = question.topics().find(name.topic());
    if (topic == null) {
      topic = new OffsetForLeaderTopic().setTopic(name.topic());
      question.topics().add(topic);
    }
    topic
        .partitions()
        .add(
            new OffsetForLeaderPartition()
                .setPartition(name.index())
                .setCurrentLeaderEpoch(epoch)
                .setLeaderEpoch(epoch));
  }

  private static void note(OffsetForLeaderEpochResponseData answer, Map<PartitionName, Long> ends) {
    for (var topic : answer.topics()) {
      for (var end : topic.partitions()) {
        if (end.errorCode() == 0 && end.endOffset() >= 0) {
          ends.put(new PartitionName(topic.topic(), end.partition()), end.endOffset());
        }
      }
    }
  }
}
