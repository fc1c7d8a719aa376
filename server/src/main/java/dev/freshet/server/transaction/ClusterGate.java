package dev.freshet.server.transaction;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.client.Peers;
import dev.freshet.server.coordinator.Coordinator;
import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.coordinator.Outbox;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.partition.TransactionGate;
import dev.freshet.server.quorum.Verdict;
import dev.freshet.server.runtime.RareLog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTopic;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTransaction;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Puts a write's claim to the broker that coordinates its transaction. Any thread may use it. */
final class ClusterGate implements TransactionGate {
  private static final int VERSION = 5;
  private static final Verdict UNAVAILABLE = Verdict.of(Errors.COORDINATOR_NOT_AVAILABLE);

  private final int nodeId;
  private final Function<String, @Nullable TopicImage> topics;
  private final TransactionGate local;
  private final Peers peers;
  private final Outbox<Claim, Verdict> outbox;
  private final RareLog warnings;

  ClusterGate(
      int nodeId,
      Function<String, @Nullable TopicImage> topics,
      TransactionGate local,
      Peers peers,
      Environment environment) {
    this.nodeId = nodeId;
    this.topics = topics;
    this.local = local;
    this.peers = peers;
    outbox = new Outbox<>(this::deliver, UNAVAILABLE, environment.pool());
    warnings = new RareLog(LoggerFactory.getLogger(ClusterGate.class), environment.clock());
  }

  @Override
  public CompletableFuture<Verdict> admit(Claim claim) {
    TopicImage topic = topics.apply(TopicNames.TRANSACTION_STATE);
    // An id that cannot be sent would fail the claims that travel with it.
    if (topic == null || !TransactionCoordinator.isValidId(claim.transactionalId())) {
      return local.admit(claim);
    }
    int index = Coordinator.partitionFor(claim.transactionalId(), topic.partitions().size());
    int leader = topic.partitions().get(index).leader();
    if (leader == nodeId) {
      return local.admit(claim);
    }
    return leader < 0 ? completedFuture(UNAVAILABLE) : outbox.ask(leader, claim);
  }

  /** A request can name a transactional id once, so it ends before the first that repeats. */
  private CompletableFuture<List<Verdict>> deliver(int leader, List<Claim> claims, long timeoutMs) {
    var request = new AddPartitionsToTxnRequestData();
    List<String> ids = new ArrayList<>();
    for (Claim claim : claims) {
      if (request.transactions().find(claim.transactionalId()) != null) {
        break;
      }
      request.transactions().add(question(claim));
      ids.add(claim.transactionalId());
    }
    return peers
        .send(leader, request, VERSION, new AddPartitionsToTxnResponseData(), timeoutMs)
        .thenApply(response -> ids.stream().map(id -> verdictOn(id, response, leader)).toList());
  }

  private static AddPartitionsToTxnTransaction question(Claim claim) {
    Map<String, AddPartitionsToTxnTopic> topics = new HashMap<>();
    for (PartitionRef partition : claim.partitions()) {
      topics
          .computeIfAbsent(partition.topic(), name -> new AddPartitionsToTxnTopic().setName(name))
          .partitions()
          .add(partition.index());
    }
    var question =
        new AddPartitionsToTxnTransaction()
            .setTransactionalId(claim.transactionalId())
            .setProducerId(claim.producer().id())
            .setProducerEpoch(claim.producer().epoch())
            .setVerifyOnly(!claim.add());
    question.topics().addAll(topics.values());
    return question;
  }

  private Verdict verdictOn(String id, AddPartitionsToTxnResponseData response, int leader) {
    if (response.errorCode() != Errors.NONE.code()) {
      warnings.warn(
          "Node %d refuses to verify transactions for this broker: %s"
              .formatted(leader, Errors.forCode(response.errorCode())));
      return UNAVAILABLE;
    }
    Set<PartitionRef> outside = new HashSet<>();
    for (var topic : response.resultsByTransaction().find(id).topicResults()) {
      for (var partition : topic.resultsByPartition()) {
        Errors error = Errors.forCode(partition.partitionErrorCode());
        switch (error) {
          case NONE -> {}
          case TRANSACTION_ABORTABLE ->
              outside.add(new PartitionRef(topic.name(), partition.partitionIndex()));
          case UNKNOWN_TOPIC_OR_PARTITION, OPERATION_NOT_ATTEMPTED -> {
            return UNAVAILABLE; // The coordinator has yet to hear of a new topic.
          }
          default -> {
            return Verdict.of(error);
          }
        }
      }
    }
    return new Verdict(Errors.NONE, outside);
  }
}
