package dev.freshet.server.api.groups;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.group.offsets.CommitRequest;
import dev.freshet.server.group.offsets.CommitResult;
import dev.freshet.server.group.registry.MemberClaim;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponsePartition;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/**
 * OffsetCommit. Versions 2 to 4 carry a retention time, 6 adds the leader epoch, 7 static members,
 * 9 an error for a group that does not exist, and 10 names topics by id.
 */
final class OffsetCommitHandler implements Handler<OffsetCommitRequestData> {
  private final GroupCoordinator groups;
  private final Controller controller;

  OffsetCommitHandler(GroupCoordinator groups, Controller controller) {
    this.groups = groups;
    this.controller = controller;
  }

  Api<OffsetCommitRequestData> api() {
    return new Api<>("OffsetCommit", 8, 2, 10, 8, () -> new OffsetCommitRequestData(), this);
  }

  @Override
  public CompletableFuture<OffsetCommitResponseData> handle(
      Call call, OffsetCommitRequestData request) {
    short version = call.version();
    boolean byId = version >= 10;
    MetadataImage image = controller.image();
    var response = new OffsetCommitResponseData();
    List<CommitRequest.Entry> entries = new ArrayList<>();
    List<OffsetCommitResponsePartition> entryAnswers = new ArrayList<>();
    for (var asked : request.topics()) {
      TopicImage topic = byId ? image.topic(asked.topicId()) : image.topic(asked.name());
      var answers =
          new OffsetCommitResponseTopic().setName(asked.name()).setTopicId(asked.topicId());
      response.topics().add(answers);
      for (var partition : asked.partitions()) {
        int index = partition.partitionIndex();
        var answer = new OffsetCommitResponsePartition().setPartitionIndex(index);
        answers.partitions().add(answer);
        if (topic == null && byId) {
          answer.setErrorCode(Errors.UNKNOWN_TOPIC_ID.code());
        } else if (topic == null || index < 0 || index >= topic.partitions().size()) {
          answer.setErrorCode(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
        } else {
          entries.add(entry(topic, partition));
          entryAnswers.add(answer);
        }
      }
    }
    if (entries.isEmpty()) {
      return completedFuture(response);
    }
    var claim =
        new MemberClaim(
            request.memberId(), request.groupInstanceId(), request.generationIdOrMemberEpoch());
    CompletableFuture<CommitResult> result =
        groups.commitOffsets(
            new CommitRequest(request.groupId(), claim, request.retentionTimeMs(), entries));
    call.tookEffect();
    return result.thenApply(
        committed -> {
          for (int i = 0; i < entryAnswers.size(); i++) {
            entryAnswers.get(i).setErrorCode(forVersion(version, committed.errorOf(i)).code());
          }
          return response;
        });
  }

  private static CommitRequest.Entry entry(
      TopicImage topic, OffsetCommitRequestPartition partition) {
    return new CommitRequest.Entry(
        topic.name(),
        topic.id(),
        partition.partitionIndex(),
        partition.committedOffset(),
        partition.committedLeaderEpoch(),
        Objects.requireNonNullElse(partition.committedMetadata(), ""));
  }

  private static Errors forVersion(short version, Errors error) {
    return error == Errors.GROUP_ID_NOT_FOUND && version < 9 ? Errors.ILLEGAL_GENERATION : error;
  }
}
