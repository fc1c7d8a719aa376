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
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponsePartition;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/**
 * OffsetCommit. Versions 2 to 4 carry a retention time, 6 adds the leader epoch, 7 static members,
 * 9 member epochs and an error for a group that does not exist, and 10 names topics by id.
 */
final class OffsetCommitHandler implements Handler<OffsetCommitRequestData> {
  private final GroupCoordinator groups;
  private final Controller controller;

  OffsetCommitHandler(GroupCoordinator groups, Controller controller) {
    this.groups = groups;
    this.controller = controller;
  }

  Api<OffsetCommitRequestData> api() {
    return new Api<>(
        "OffsetCommit",
        8,
        2,
        10,
        8,
        () -> new OffsetCommitRequestData(),
        this,
        () -> new OffsetCommitGuard());
  }

  @Override
  public CompletableFuture<OffsetCommitResponseData> handle(
      Call call, OffsetCommitRequestData request) {
    short version = call.version();
    var response = new OffsetCommitResponseData();
    var offsets = new CommitEntries(controller.image(), version >= 10);
    for (var topic : request.topics()) {
      var answers =
          new OffsetCommitResponseTopic().setName(topic.name()).setTopicId(topic.topicId());
      response.topics().add(answers);
      for (var partition : topic.partitions()) {
        var answer =
            new OffsetCommitResponsePartition().setPartitionIndex(partition.partitionIndex());
        answers.partitions().add(answer);
        offsets.add(
            entry(topic, partition),
            error -> answer.setErrorCode(forVersion(version, error).code()));
      }
    }
    if (offsets.known().isEmpty()) {
      return completedFuture(response);
    }
    var claim =
        new MemberClaim(
            request.memberId(),
            request.groupInstanceId(),
            request.generationIdOrMemberEpoch(),
            /* knowsMemberEpochs= */ version >= 9);
    CompletableFuture<CommitResult> result =
        groups.commitOffsets(
            new CommitRequest(
                request.groupId(), claim, request.retentionTimeMs(), offsets.known()));
    call.tookEffect();
    return result.thenApply(
        committed -> {
          offsets.answer(committed);
          return response;
        });
  }

  private static CommitRequest.Entry entry(
      OffsetCommitRequestTopic topic, OffsetCommitRequestPartition partition) {
    return new CommitRequest.Entry(
        topic.name(),
        topic.topicId(),
        partition.partitionIndex(),
        partition.committedOffset(),
        partition.committedLeaderEpoch(),
        Objects.requireNonNullElse(partition.committedMetadata(), ""));
  }

  private static Errors forVersion(short version, Errors error) {
    return error == Errors.GROUP_ID_NOT_FOUND && version < 9 ? Errors.ILLEGAL_GENERATION : error;
  }
}
