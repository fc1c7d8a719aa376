package dev.freshet.server.api.transactions;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.api.groups.CommitEntries;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.group.offsets.CommitRequest;
import dev.freshet.server.group.registry.MemberClaim;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.partition.Producer;
import dev.freshet.server.partition.TransactionGate;
import dev.freshet.server.partition.TransactionGate.Claim;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData.TxnOffsetCommitResponsePartition;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData.TxnOffsetCommitResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/**
 * TxnOffsetCommit. Version 2 adds the leader epoch, 3 the group's member, and 4 knows
 * TRANSACTION_ABORTABLE. Version 5 adds the group to the transaction by itself. Version 6 names
 * topics by id and knows the errors of KIP-848 groups.
 */
final class TxnOffsetCommitHandler implements Handler<TxnOffsetCommitRequestData> {
  private final GroupCoordinator groups;
  private final TransactionGate transactions;
  private final Supplier<MetadataImage> image;

  TxnOffsetCommitHandler(
      GroupCoordinator groups, TransactionGate transactions, Supplier<MetadataImage> image) {
    this.groups = groups;
    this.transactions = transactions;
    this.image = image;
  }

  Api<TxnOffsetCommitRequestData> api() {
    return new Api<>(
        "TxnOffsetCommit",
        28,
        0,
        6,
        3,
        () -> new TxnOffsetCommitRequestData(),
        this,
        () -> new TxnOffsetCommitGuard());
  }

  @Override
  public CompletableFuture<TxnOffsetCommitResponseData> handle(
      Call call, TxnOffsetCommitRequestData request) {
    short version = call.version();
    MetadataImage metadata = image.get();
    var response = new TxnOffsetCommitResponseData();
    var offsets = new CommitEntries(metadata, version >= 6);
    for (var topic : request.topics()) {
      var answers =
          new TxnOffsetCommitResponseTopic().setName(topic.name()).setTopicId(topic.topicId());
      response.topics().add(answers);
      for (var partition : topic.partitions()) {
        var answer =
            new TxnOffsetCommitResponsePartition().setPartitionIndex(partition.partitionIndex());
        answers.partitions().add(answer);
        offsets.add(
            new CommitRequest.Entry(
                topic.name(),
                topic.topicId(),
                partition.partitionIndex(),
                partition.committedOffset(),
                partition.committedLeaderEpoch(),
                Objects.requireNonNullElse(partition.committedMetadata(), "")),
            error -> answer.setErrorCode(forVersion(version, error).code()));
      }
    }
    if (offsets.known().isEmpty()) {
      return completedFuture(response);
    }
    var member =
        new MemberClaim(
            request.memberId(), request.groupInstanceId(), request.generationIdOrMemberEpoch());
    var producer = new Producer(request.producerId(), request.producerEpoch());
    PartitionRef home = OffsetsPartition.of(request.groupId(), metadata);
    var claim = Claim.ofWrite(request.transactionalId(), producer, Set.of(home), version >= 5);
    return groups
        .commitOffsets(
            new CommitRequest(
                request.groupId(), member, CommitRequest.DEFAULT_RETENTION, offsets.known()),
            producer,
            () -> transactions.admit(claim).thenApply(verdict -> fromElsewhere(verdict.on(home))))
        .thenApply(
            result -> {
              offsets.answer(result);
              return response;
            });
  }

  /** The client would take these for the state of the group's coordinator. */
  private static Errors fromElsewhere(Errors error) {
    return error == Errors.NOT_COORDINATOR || error == Errors.COORDINATOR_LOAD_IN_PROGRESS
        ? Errors.COORDINATOR_NOT_AVAILABLE
        : error;
  }

  private static Errors forVersion(short version, Errors error) {
    return switch (error) {
      case PRODUCER_FENCED -> Errors.INVALID_PRODUCER_EPOCH;
      case COORDINATOR_LOAD_IN_PROGRESS -> version >= 2 ? error : Errors.COORDINATOR_NOT_AVAILABLE;
      case TRANSACTION_ABORTABLE -> version >= 4 ? error : Errors.INVALID_TXN_STATE;
      case CONCURRENT_TRANSACTIONS -> version >= 5 ? error : Errors.COORDINATOR_NOT_AVAILABLE;
      case GROUP_ID_NOT_FOUND, STALE_MEMBER_EPOCH ->
          version >= 6 ? error : Errors.ILLEGAL_GENERATION;
      default -> error;
    };
  }
}
