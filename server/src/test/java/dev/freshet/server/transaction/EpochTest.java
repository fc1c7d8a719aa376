package dev.freshet.server.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.coordinator.EncodedRecord;
import dev.freshet.server.coordinator.Payload;
import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.partition.Producer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who holds a transactional id: retries, fencing, expiry and the end of a producer's epochs. */
final class EpochTest extends TransactionScript {
  private static final Producer LAST = new Producer(7, Transaction.LAST_EPOCH);
  private static final Producer MARKING = after(LAST);
  private static final Producer FRESH = new Producer(100, (short) 0);
  private static final long DAY_MS = 86_400_000;

  @Test
  void aRenewalCanBeRetriedAcrossARestart() throws ConfigException {
    Producer first = init(null);
    Producer second = init(first);

    restart();

    assertThat(init(first)).isEqualTo(second).isEqualTo(after(first));
  }

  @Test
  void aProducerThatWasReplacedCannotPassForARetry() {
    Producer zombie = begin(ORDERS);
    Producer successor = init(null);

    for (Producer claimed : List.of(zombie, after(zombie))) {
      assertThat(now(transactions.init(ID, TIMEOUT_MS, claimed)).error())
          .isEqualTo(Errors.PRODUCER_FENCED);
      assertThat(now(transactions.end(ID, claimed, ABORT)).error())
          .isEqualTo(Errors.PRODUCER_FENCED);
    }
    assertThat(described().producer()).isEqualTo(successor);
    assertThat(markers).containsExactly(new Written(ORDERS, after(zombie), false));
  }

  @Test
  void anIdleIdExpires() {
    Producer producer = init(null);
    clock.jump(7 * DAY_MS - 1);
    assertThat(described()).isNotNull();

    clock.advance(3_600_000);

    assertThat(now(add(producer, ORDERS)).error()).isEqualTo(Errors.INVALID_PRODUCER_ID_MAPPING);
    assertThat(log.records().get(log.records().size() - 1).value()).isNull();
    assertThat(init(producer).id()).isNotEqualTo(producer.id());
  }

  @Test
  void anIdWithMarkersToWriteDoesNotExpire() {
    markerWrites.stall();
    assertThat(transactions.end(ID, begin(ORDERS), COMMIT)).isNotDone();

    clock.jump(8 * DAY_MS);

    assertThat(described().phase()).isEqualTo(Phase.PREPARE_COMMIT);
  }

  @Test
  void aRenewalOfTheLastEpochMovesToANewId() throws ConfigException {
    holdLastEpoch();

    assertThat(init(LAST)).isEqualTo(FRESH);
    restart();
    assertThat(init(LAST)).isEqualTo(FRESH);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anEndAtTheLastEpochMovesToANewIdEvenAcrossARestart(boolean commit) throws ConfigException {
    holdLastEpoch(ORDERS);
    markerErrors.put(ORDERS, Errors.KAFKA_STORAGE_ERROR);
    CompletableFuture<Grant> ended = transactions.end(ID, LAST, new Ending(commit, true));
    clock.advance(Completions.PATIENCE_MS);
    assertThat(granted(ended)).isEqualTo(FRESH);

    markerErrors.clear();
    restart();

    assertThat(granted(transactions.end(ID, LAST, new Ending(commit, true)))).isEqualTo(FRESH);
    assertThat(markers).containsExactly(new Written(ORDERS, MARKING, commit));
    assertThat(now(add(FRESH, ORDERS)).error()).isEqualTo(Errors.NONE);
  }

  @Test
  void fencingTheLastEpochMovesToANewId() {
    holdLastEpoch(ORDERS);

    assertThat(init(null)).isEqualTo(after(FRESH));
    assertThat(markers).containsExactly(new Written(ORDERS, MARKING, false));
    assertThat(now(transactions.init(ID, TIMEOUT_MS, LAST)).error())
        .isEqualTo(Errors.PRODUCER_FENCED);
  }

  @Test
  void aTimeoutAtTheLastEpochKeepsTryingForANewId() {
    holdLastEpoch(ORDERS);
    idsFail = true;
    clock.advance(2 * TIMEOUT_MS);
    assertThat(markers).isEmpty();

    idsFail = false;
    clock.advance(1000);

    assertThat(markers).containsExactly(new Written(ORDERS, MARKING, false));
    assertThat(init(LAST)).isEqualTo(FRESH);
  }

  @Test
  void twoProducersThatWaitForAnIdDoNotShareAnEpoch() {
    idGrants.stall();
    CompletableFuture<Grant> one = transactions.init(ID, TIMEOUT_MS, null);
    CompletableFuture<Grant> other = transactions.init(ID, TIMEOUT_MS, null);

    idGrants.resume();

    assertThat(List.of(granted(one), granted(other)))
        .containsExactlyInAnyOrder(FRESH, after(FRESH));
  }

  private void holdLastEpoch(PartitionRef... open) {
    Transaction state =
        Transaction.empty(LAST, Transaction.NONE, TIMEOUT_MS, false, clock.wallMs());
    if (open.length > 0) {
      state = state.including(Set.of(open), true, clock.wallMs());
    }
    EncodedRecord record = new TransactionCodec().encode(new TransactionRecord(ID, state));
    assertThat(log.append(new Payload.Records(List.of(record), null))).isDone();
  }
}
