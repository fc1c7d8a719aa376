package dev.freshet.server.coordinator;

import dev.freshet.server.client.Peers;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.runtime.Futures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData;
import org.apache.kafka.common.protocol.Errors;

/**
 * Asks the in-sync replicas of an internal topic whether they know of a later leader. A coordinator
 * that was paused or cut off has no other way to tell, short of a write, and would hand out old
 * offsets and fence good producers. Any thread may use it.
 */
final class Witnesses {
  private static final int VERSION = 4;

  private record Term(int partition, int leaderEpoch) {}

  private final String topic;
  private final Peers peers;
  private final Outbox<Term, Errors> outbox;

  Witnesses(String topic, Peers peers, Executor pool) {
    this.topic = topic;
    this.peers = peers;
    outbox = new Outbox<>(this::deliver, Errors.COORDINATOR_NOT_AVAILABLE, pool);
  }

  /** NONE means that no later epoch had committed anything when this was called. */
  CompletableFuture<Errors> confirm(int index, PartitionImage partition) {
    List<CompletableFuture<Errors>> answers = new ArrayList<>();
    for (int replica : partition.isr()) {
      if (replica != partition.leader()) {
        answers.add(outbox.ask(replica, new Term(index, partition.leaderEpoch())));
      }
    }
    return Futures.allOf(answers)
        .thenApply(
            all ->
                all.stream().filter(error -> error != Errors.NONE).findAny().orElse(Errors.NONE));
  }

  private CompletableFuture<List<Errors>> deliver(int nodeId, List<Term> terms, long timeoutMs) {
    Map<Integer, Integer> oldest = new HashMap<>();
    terms.forEach(term -> oldest.merge(term.partition(), term.leaderEpoch(), Math::min));
    var asked = new OffsetForLeaderTopic().setTopic(topic);
    oldest.forEach(
        (index, epoch) ->
            asked
                .partitions()
                .add(
                    new OffsetForLeaderPartition()
                        .setPartition(index)
                        .setCurrentLeaderEpoch(epoch)
                        .setLeaderEpoch(epoch)));
    var request = new OffsetForLeaderEpochRequestData();
    request.topics().add(asked);
    return peers
        .send(nodeId, request, VERSION, new OffsetForLeaderEpochResponseData(), timeoutMs)
        .thenApply(
            response -> {
              Map<Integer, Errors> errors = new HashMap<>();
              for (var answer : response.topics().find(topic).partitions()) {
                errors.put(answer.partition(), Errors.forCode(answer.errorCode()));
              }
              return terms.stream()
                  .map(term -> meaningOf(errors.getOrDefault(term.partition(), Errors.NONE)))
                  .toList();
            });
  }

  private static Errors meaningOf(Errors answer) {
    return switch (answer) {
      case FENCED_LEADER_EPOCH -> Errors.NOT_COORDINATOR;
      // It follows in this epoch, or has yet to hear of it.
      case NOT_LEADER_OR_FOLLOWER, UNKNOWN_LEADER_EPOCH, UNKNOWN_TOPIC_OR_PARTITION -> Errors.NONE;
      default -> Errors.COORDINATOR_NOT_AVAILABLE;
    };
  }
}
