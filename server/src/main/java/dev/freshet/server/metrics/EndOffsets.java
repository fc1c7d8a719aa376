package dev.freshet.server.metrics;

import dev.freshet.server.client.Peers;
import dev.freshet.server.group.offsets.PartitionName;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.Partitions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData;
import org.jspecify.annotations.Nullable;

/**
 * Finds where the leaders' logs end. Others are asked where their current epoch ends, which any
 * broker may ask, whereas ListOffsets would need an ACL for each topic.
 */
final class EndOffsets {
  private final Partitions partitions;
  private final @Nullable Peers peers;

  EndOffsets(Partitions partitions, @Nullable Peers peers) {
    this.partitions = partitions;
    this.peers = peers;
  }

  /** Blocks. Leaves out the partitions whose leader is missing or does not answer. */
  Map<PartitionName, Long> of(Set<PartitionName> wanted, MetadataImage image) {
    Map<PartitionName, Long> ends = new HashMap<>();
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
    if (peers != null) {
      ask(peers, questions, ends);
    }
    return ends;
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

  private static void ask(
      Peers peers,
      Map<Integer, OffsetForLeaderEpochRequestData> questions,
      Map<PartitionName, Long> ends) {
    var deadline = new Deadline();
    List<CompletableFuture<OffsetForLeaderEpochResponseData>> answers = new ArrayList<>();
    questions.forEach(
        (leader, question) ->
            answers.add(
                peers.send(
                    leader,
                    question,
                    4,
                    new OffsetForLeaderEpochResponseData(),
                    deadline.leftMs())));
    for (var answer : answers) {
      for (var topic :
          deadline.await(answer).orElseGet(OffsetForLeaderEpochResponseData::new).topics()) {
        for (var end : topic.partitions()) {
          if (end.errorCode() == 0 && end.endOffset() >= 0) {
            ends.put(new PartitionName(topic.topic(), end.partition()), end.endOffset());
          }
        }
      }
    }
  }
}
