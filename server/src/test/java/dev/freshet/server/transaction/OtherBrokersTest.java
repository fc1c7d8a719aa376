package dev.freshet.server.transaction;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.client.Peers;
import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.partition.Producer;
import dev.freshet.server.partition.TransactionEnd;
import dev.freshet.server.partition.TransactionGate;
import dev.freshet.server.partition.TransactionGate.Claim;
import dev.freshet.server.partition.TransactionGate.Verdict;
import dev.freshet.server.runtime.HeapBudget;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.storage.batch.Marker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTransaction;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData.AddPartitionsToTxnResult;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AddPartitionsToTxnResponse;
import org.apache.kafka.common.requests.WriteTxnMarkersResponse;
import org.junit.jupiter.api.Test;

/** What node 1 makes of the answers to the markers and claims that it sends to others. */
final class OtherBrokersTest implements Peers {
  private static final PartitionRef ORDERS = new PartitionRef("orders", 0);
  private static final TopicPartition ORDERS_ON_THE_WIRE = new TopicPartition("orders", 0);
  private static final Producer PRODUCER = new Producer(7, (short) 3);
  private static final TransactionEnd END = new TransactionEnd(PRODUCER, new Marker(true, 5), true);

  private record Sent(int nodeId, ApiMessage request, CompletableFuture<ApiMessage> answer) {}

  private final List<Sent> sent = new ArrayList<>();
  private final Map<String, TopicImage> topics = new HashMap<>();
  private final MarkerChannel markers =
      ClusterMarkers.of(
          1, topics::get, (end, partitions) -> completedFuture(Map.of()), this, Runnable::run);
  private final TransactionGate gate =
      new ClusterGate(
          1,
          topics::get,
          claim -> completedFuture(Verdict.of(Errors.INVALID_REQUEST)),
          this,
          new Environment(
              new ManualClock(),
              Runnable::run,
              List.of(),
              fatal -> {},
              new HeapBudget(Long.MAX_VALUE)));

  @Test
  void aMarkerFollowsTheLeaderAndNeverOvertakesAnEarlierAttempt() {
    lead("orders", 2);
    var first = markers.write(END, Set.of(ORDERS));
    lead("orders", 3);
    var second = markers.write(END, Set.of(ORDERS));
    assertThat(sent).hasSize(1);

    sent.get(0).answer().completeExceptionally(new IOException("The test gives no answer"));
    answerMarker(1, Errors.NONE);

    assertThat(sent).extracting(Sent::nodeId).containsExactly(2, 3);
    var marker = ((WriteTxnMarkersRequestData) sent.get(1).request()).markers().get(0);
    assertThat(marker.coordinatorEpoch()).isEqualTo(5);
    assertThat(first).isCompletedWithValue(Map.of(ORDERS, Errors.LEADER_NOT_AVAILABLE));
    assertThat(second).isCompletedWithValue(Map.of());
  }

  @Test
  void onlyItsOwnMetadataTellsACoordinatorThatATopicIsGone() {
    lead("orders", 2);
    var unheardOf = markers.write(END, Set.of(ORDERS));
    answerMarker(0, Errors.UNKNOWN_TOPIC_OR_PARTITION);
    assertThat(unheardOf).isCompletedWithValue(Map.of(ORDERS, Errors.NOT_LEADER_OR_FOLLOWER));

    topics.clear();
    assertThat(markers.write(END, Set.of(ORDERS)))
        .isCompletedWithValue(Map.of(ORDERS, Errors.UNKNOWN_TOPIC_OR_PARTITION));
  }

  @Test
  void claimsShareARequestUnlessTheyShareATransactionalId() {
    lead(TopicNames.TRANSACTION_STATE, 2);
    var first = admit("a");
    assertThat(List.of(admit("a"), admit("b"), admit("a"))).noneMatch(CompletableFuture::isDone);

    answerClaim(0, "a", Errors.TRANSACTION_ABORTABLE);

    assertThat(first).isCompletedWithValue(new Verdict(Errors.NONE, Set.of(ORDERS)));
    assertThat(((AddPartitionsToTxnRequestData) sent.get(1).request()).transactions())
        .extracting(AddPartitionsToTxnTransaction::transactionalId)
        .containsExactly("a", "b");
  }

  @Test
  void aCoordinatorThatIsBehindOrRefusesThisBrokerGivesNoVerdict() {
    lead(TopicNames.TRANSACTION_STATE, 2);
    var behind = admit("a");
    answerClaim(0, "a", Errors.UNKNOWN_TOPIC_OR_PARTITION);
    var refused = admit("a");
    short denial = Errors.CLUSTER_AUTHORIZATION_FAILED.code();
    sent.get(1).answer().complete(new AddPartitionsToTxnResponseData().setErrorCode(denial));

    assertThat(behind).isCompletedWithValue(Verdict.of(Errors.COORDINATOR_NOT_AVAILABLE));
    assertThat(refused).isCompletedWithValue(Verdict.of(Errors.COORDINATOR_NOT_AVAILABLE));
  }

  @Test
  void anIdThatCannotBeSentIsRefusedHere() {
    lead(TopicNames.TRANSACTION_STATE, 2);

    assertThat(admit("é".repeat(20_000))).isCompletedWithValue(Verdict.of(Errors.INVALID_REQUEST));
    assertThat(sent).isEmpty();
  }

  @Override
  @SuppressWarnings("unchecked") // The test answers with the request's own type of response.
  public <T extends ApiMessage> CompletableFuture<T> send(
      int nodeId, ApiMessage request, int version, T response, long timeoutMs) {
    var answer = new CompletableFuture<ApiMessage>();
    sent.add(new Sent(nodeId, request, answer));
    return answer.thenApply(message -> (T) message);
  }

  private void lead(String topic, int leader) {
    var partition = new PartitionImage(List.of(leader), List.of(leader), leader, 0, 0);
    topics.put(topic, new TopicImage(topic, Uuid.ONE_UUID, List.of(partition), Map.of()));
  }

  private CompletableFuture<Verdict> admit(String id) {
    return gate.admit(Claim.ofWrite(id, PRODUCER, Set.of(ORDERS), false));
  }

  private void answerMarker(int request, Errors error) {
    var response =
        new WriteTxnMarkersResponse(Map.of(PRODUCER.id(), Map.of(ORDERS_ON_THE_WIRE, error)));
    sent.get(request).answer().complete(response.data());
  }

  private void answerClaim(int request, String id, Errors error) {
    AddPartitionsToTxnResult result =
        AddPartitionsToTxnResponse.resultForTransaction(id, Map.of(ORDERS_ON_THE_WIRE, error));
    var response = new AddPartitionsToTxnResponseData();
    response.resultsByTransaction().add(result);
    sent.get(request).answer().complete(response);
  }
}
