package dev.freshet.server.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.partition.Producer;
import dev.freshet.server.partition.TransactionGate.Verdict;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** From a decision to its markers, through slow partitions, failures and restarts. */
final class CompletionTest extends TransactionScript {
  @Test
  void nothingFollowsFromARecordUntilItIsSafe() {
    Producer producer = init(null);
    log.holdSyncs();
    CompletableFuture<Verdict> added = add(producer, ORDERS);
    CompletableFuture<Grant> ended = transactions.end(ID, producer, COMMIT);
    clock.advance(1000);
    assertThat(added).isNotDone();
    assertThat(ended).isNotDone();
    assertThat(markers).isEmpty();

    log.finishSync(Errors.NONE);

    assertThat(granted(ended)).isEqualTo(after(producer));
    assertThat(markers).containsExactly(new Written(ORDERS, after(producer), true));
  }

  @Test
  void aDecisionThatIsLostWritesNoMarkerAndTimesOutUnasked() {
    Producer producer = begin(ORDERS);
    clock.advance(TransactionCoordinator.FIRST_ROUND_DELAY_MS);
    log.holdSyncs();
    CompletableFuture<Grant> ended = transactions.end(ID, producer, COMMIT);
    log.finishSync(Errors.KAFKA_STORAGE_ERROR);
    assertThat(now(ended).error()).isEqualTo(Errors.NOT_COORDINATOR);

    clock.advance(10_000);

    assertThat(markers).containsExactly(new Written(ORDERS, after(producer), false));
  }

  @Test
  void slowMarkersHoldUpTheAnswerAndTheNextTransactionOnlyBriefly() {
    Producer producer = begin(ORDERS);
    markerWrites.stall();
    CompletableFuture<Grant> ended = transactions.end(ID, producer, COMMIT);
    clock.advance(Completions.PATIENCE_MS - 1);
    assertThat(ended).isNotDone();
    clock.advance(1);

    CompletableFuture<Verdict> impatient = add(granted(ended), ORDERS);
    clock.advance(Completions.PATIENCE_MS);
    assertThat(now(impatient).error()).isEqualTo(Errors.CONCURRENT_TRANSACTIONS);

    CompletableFuture<Verdict> lucky = add(granted(ended), PAYMENTS);
    markerWrites.resume();
    assertThat(now(lucky).error()).isEqualTo(Errors.NONE);
    assertThat(described().partitions()).containsExactly(PAYMENTS);
  }

  @Test
  void backToBackTransactionsCostTwoBatchesEach() {
    Producer producer = granted(transactions.end(ID, begin(ORDERS), COMMIT));
    int before = log.batches.size();

    assertThat(add(producer, ORDERS, PAYMENTS)).isDone();
    granted(transactions.end(ID, producer, COMMIT));
    assertThat(log.batches).hasSize(before + 2);

    clock.advance(10);
    assertThat(log.batches).hasSize(before + 3);
  }

  @Test
  void onlyFailedMarkersAreRetriedAndDeletedTopicsAreSkipped() {
    var deleted = new PartitionRef("deleted", 0);
    Producer producer = begin(ORDERS, PAYMENTS, deleted);
    markerErrors.put(deleted, Errors.UNKNOWN_TOPIC_OR_PARTITION);
    markerErrors.put(PAYMENTS, Errors.KAFKA_STORAGE_ERROR);
    CompletableFuture<Grant> ended = transactions.end(ID, producer, COMMIT);
    clock.advance(2 * TIMEOUT_MS);
    assertThat(granted(ended)).isEqualTo(after(producer));
    assertThat(described().phase()).isEqualTo(Phase.PREPARE_COMMIT);
    assertThat(described().partitions()).containsExactly(PAYMENTS);

    markerErrors.remove(PAYMENTS);
    clock.advance(1000);

    assertThat(described().phase()).isEqualTo(Phase.COMPLETE_COMMIT);
    assertThat(markers).extracting(Written::partition).containsExactly(ORDERS, PAYMENTS);
  }

  @Test
  void aRestartFinishesADecidedTransactionUnaskedButNotAtOnce() throws ConfigException {
    Producer producer = begin(ORDERS);
    markerErrors.put(ORDERS, Errors.KAFKA_STORAGE_ERROR);
    assertThat(transactions.end(ID, producer, COMMIT)).isNotDone();
    markerErrors.clear();

    restart();
    assertThat(markers).isEmpty();
    clock.advance(TransactionCoordinator.FIRST_ROUND_DELAY_MS);

    assertThat(markers).containsExactly(new Written(ORDERS, after(producer), true));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTimeoutCountsFromTheFirstPartition(boolean restarts) throws ConfigException {
    Producer producer = begin(ORDERS);
    clock.advance(1000);
    assertThat(add(producer, PAYMENTS)).isDone();
    if (restarts) {
      restart();
    }

    clock.advance(TIMEOUT_MS - 1001);
    assertThat(markers).isEmpty();
    clock.advance(1);

    assertThat(markers).extracting(Written::commit).containsExactly(false, false);
    assertThat(now(add(producer, ORDERS)).error()).isEqualTo(Errors.PRODUCER_FENCED);
  }

  @Test
  void theTimeoutOfOneTransactionSparesTheNext() {
    Producer producer = begin(ORDERS);
    clock.advance(TIMEOUT_MS - 1);
    granted(transactions.end(ID, producer, new Ending(true, false)));
    assertThat(add(producer, ORDERS)).isDone();

    clock.advance(TIMEOUT_MS - 1);

    assertThat(described().phase()).isEqualTo(Phase.ONGOING);
  }

  @Test
  void aTransactionThatCouldBeOpenedCanBeEnded() {
    log.maxBatchBytes = 300;
    Producer producer = init(null);
    int admitted = 0;
    while (now(add(producer, new PartitionRef("orders", admitted))).error() == Errors.NONE) {
      admitted++;
    }

    granted(transactions.end(ID, producer, COMMIT));

    assertThat(markers).hasSize(admitted).hasSizeGreaterThan(10);
  }
}
