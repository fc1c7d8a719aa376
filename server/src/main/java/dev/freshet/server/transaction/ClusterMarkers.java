package dev.freshet.server.transaction;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.client.Peers;
import dev.freshet.server.coordinator.Outbox;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.partition.TransactionEnd;
import dev.freshet.server.runtime.Futures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData.WritableTxnMarker;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData.WritableTxnMarkerTopic;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData.WritableTxnMarkerResult;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Takes each marker to the broker that leads its partition now. Any thread may use it. */
final class ClusterMarkers implements MarkerChannel {
  private static final int VERSION = 2;

  private final int nodeId;
  private final Function<String, @Nullable TopicImage> topics;
  private final MarkerChannel local;
  private final Peers peers;
  private final Outbox<WritableTxnMarker, Map<PartitionRef, Errors>> outbox;

  private ClusterMarkers(
      int nodeId,
      Function<String, @Nullable TopicImage> topics,
      MarkerChannel local,
      Peers peers,
      Executor pool) {
    this.nodeId = nodeId;
    this.topics = topics;
    this.local = local;
    this.peers = peers;
    outbox = new Outbox<>(this::deliver, Map.of(), pool);
  }

  static MarkerChannel of(
      int nodeId,
      Function<String, @Nullable TopicImage> topics,
      MarkerChannel local,
      Peers peers,
      Executor pool) {
    return new MarkersInTurn(new ClusterMarkers(nodeId, topics, local, peers, pool), pool);
  }

  @Override
  public CompletableFuture<Map<PartitionRef, Errors>> write(
      TransactionEnd end, Set<PartitionRef> partitions) {
    Map<PartitionRef, Errors> failures = new ConcurrentHashMap<>();
    Map<Integer, Set<PartitionRef>> byLeader = new HashMap<>();
    for (PartitionRef partition : partitions) {
      TopicImage topic = topics.apply(partition.topic());
      if (topic == null || partition.index() >= topic.partitions().size()) {
        failures.put(partition, Errors.UNKNOWN_TOPIC_OR_PARTITION);
      } else {
        int leader = topic.partitions().get(partition.index()).leader();
        byLeader.computeIfAbsent(leader, id -> new HashSet<>()).add(partition);
      }
    }
    List<CompletableFuture<Void>> writes = new ArrayList<>();
    byLeader.forEach(
        (leader, led) -> writes.add(writeOn(leader, end, led).thenAccept(failures::putAll)));
    return Futures.allOf(writes).thenApply(done -> failures);
  }

  private CompletableFuture<Map<PartitionRef, Errors>> writeOn(
      int leader, TransactionEnd end, Set<PartitionRef> partitions) {
    if (leader == nodeId) {
      return local.write(end, partitions);
    }
    CompletableFuture<Map<PartitionRef, Errors>> answered =
        leader < 0 ? completedFuture(Map.of()) : outbox.ask(leader, marker(end, partitions));
    return answered.thenApply(outcomes -> failuresAmong(partitions, outcomes));
  }

  /** Only this broker's metadata may say that a topic is gone: the other's can be too old. */
  private static Map<PartitionRef, Errors> failuresAmong(
      Set<PartitionRef> partitions, Map<PartitionRef, Errors> outcomes) {
    Map<PartitionRef, Errors> failures = new HashMap<>();
    for (PartitionRef partition : partitions) {
      Errors error = outcomes.getOrDefault(partition, Errors.LEADER_NOT_AVAILABLE);
      if (error == Errors.UNKNOWN_TOPIC_OR_PARTITION) {
        failures.put(partition, Errors.NOT_LEADER_OR_FOLLOWER);
      } else if (error != Errors.NONE) {
        failures.put(partition, error);
      }
    }
    return failures;
  }

  private CompletableFuture<List<Map<PartitionRef, Errors>>> deliver(
      int leader, List<WritableTxnMarker> markers, long timeoutMs) {
    var request = new WriteTxnMarkersRequestData().setMarkers(markers);
    return peers
        .send(leader, request, VERSION, new WriteTxnMarkersResponseData(), timeoutMs)
        .thenApply(
            response -> {
              List<Map<PartitionRef, Errors>> outcomes = new ArrayList<>();
              for (int i = 0; i < markers.size(); i++) {
                outcomes.add(outcomesIn(response.markers().get(i)));
              }
              return outcomes;
            });
  }

  private static WritableTxnMarker marker(TransactionEnd end, Set<PartitionRef> partitions) {
    Map<String, WritableTxnMarkerTopic> topics = new HashMap<>();
    for (PartitionRef partition : partitions) {
      topics
          .computeIfAbsent(partition.topic(), name -> new WritableTxnMarkerTopic().setName(name))
          .partitionIndexes()
          .add(partition.index());
    }
    return new WritableTxnMarker()
        .setProducerId(end.producer().id())
        .setProducerEpoch(end.producer().epoch())
        .setTransactionResult(end.marker().commit())
        .setCoordinatorEpoch(end.marker().coordinatorEpoch())
        .setTransactionVersion((byte) (end.transactionV2() ? 2 : 0))
        .setTopics(List.copyOf(topics.values()));
  }

  private static Map<PartitionRef, Errors> outcomesIn(WritableTxnMarkerResult result) {
    Map<PartitionRef, Errors> outcomes = new HashMap<>();
    for (var topic : result.topics()) {
      for (var partition : topic.partitions()) {
        outcomes.put(
            new PartitionRef(topic.name(), partition.partitionIndex()),
            Errors.forCode(partition.errorCode()));
      }
    }
    return outcomes;
  }
}
