package dev.freshet.server.api.records;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.runtime.KeyedLists;
import dev.freshet.storage.log.LeaderEpochs;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.EpochEndOffset;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.OffsetForLeaderTopicResult;
import org.apache.kafka.common.protocol.Errors;

/**
 * OffsetForLeaderEpoch, with which a client learns whether the log was cut. Its versions act alike.
 */
final class OffsetForLeaderEpochHandler implements Handler<OffsetForLeaderEpochRequestData> {
  private final Partitions partitions;

  OffsetForLeaderEpochHandler(Partitions partitions) {
    this.partitions = partitions;
  }

  Api<OffsetForLeaderEpochRequestData> api() {
    return new Api<>(
        "OffsetForLeaderEpoch",
        23,
        2,
        4,
        4,
        () -> new OffsetForLeaderEpochRequestData(),
        this,
        () -> new OffsetForLeaderEpochGuard());
  }

  @Override
  public CompletableFuture<OffsetForLeaderEpochResponseData> handle(
      Call call, OffsetForLeaderEpochRequestData request) {
    OffsetForLeaderEpochResponseData response = new OffsetForLeaderEpochResponseData();
    List<OffsetForLeaderTopicResult> topics = new ArrayList<>();
    for (OffsetForLeaderTopic topic : request.topics()) {
      OffsetForLeaderTopicResult answers = new OffsetForLeaderTopicResult().setTopic(topic.topic());
      topics.add(answers);
      for (OffsetForLeaderPartition query : topic.partitions()) {
        answers.partitions().add(answer(topic.topic(), query));
      }
    }
    KeyedLists.fill(
        response.topics(),
        topics,
        OffsetForLeaderTopicResult::topic,
        OffsetForLeaderTopicResult::setTopic);
    return completedFuture(response);
  }

  private EpochEndOffset answer(String topic, OffsetForLeaderPartition query) {
    EpochEndOffset answer = new EpochEndOffset().setPartition(query.partition());
    Partition partition = partitions.replica(topic, query.partition());
    if (partition == null) {
      return answer.setErrorCode(partitions.whyMissing(topic, query.partition()).code());
    }
    Errors error = partition.check(query.currentLeaderEpoch());
    if (error == Errors.NONE && partition.role() != Partition.Role.LEADER) {
      error = Errors.NOT_LEADER_OR_FOLLOWER;
    }
    LeaderEpochs.End end =
        error == Errors.NONE ? partition.endOfEpoch(query.leaderEpoch()) : LeaderEpochs.End.UNKNOWN;
    return answer.setErrorCode(error.code()).setLeaderEpoch(end.epoch()).setEndOffset(end.offset());
  }
}
