package dev.freshet.server.share;

import static dev.freshet.server.share.Acknowledgement.Type.ACCEPT;
import static dev.freshet.server.share.Acknowledgement.Type.REJECT;
import static dev.freshet.server.share.Acknowledgement.Type.RELEASE;
import static dev.freshet.server.share.Acknowledgement.Type.RENEW;
import static dev.freshet.server.sharestate.DeliveryState.ACKNOWLEDGED;
import static dev.freshet.server.sharestate.DeliveryState.ARCHIVED;
import static dev.freshet.server.sharestate.DeliveryState.AVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.sharestate.StateBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class WindowTest {
  private static final Holder ANN = new Holder("User:a", "g", "m");
  private static final Holder BOB = new Holder("User:b", "g", "m");

  private DeliveryRules rules = new DeliveryRules(1000, 5, 100, true, false, "latest", "", false);
  private Window window = new Window(0, List.of());
  private List<LogBatch> log = List.of(batch(0, 9), batch(10, 19), batch(20, 199));
  private long nowMs;

  @Test
  void aBatchIsTakenWholeUnlessTheLimitIsExact() {
    assertThat(acquire(ANN, 3, false)).containsExactly(new Acquired(0, 9, 1));
    assertThat(acquire(BOB, 3, true)).containsExactly(new Acquired(10, 12, 1));
    assertThat(acquire(ANN, 3, false)).containsExactly(new Acquired(13, 19, 1));
  }

  @Test
  void theOldestUnfinishedRecordHoldsTheWindowBack() {
    acquire(ANN, 1, true);
    assertThat(acquire(BOB, 500, true)).containsExactly(new Acquired(1, 99, 1));
    acknowledge(BOB, 1, 99, ACCEPT);

    assertThat(acquire(BOB, 500, true)).isEmpty();
    assertThat(window.doneCount()).isEqualTo(99);

    acknowledge(ANN, 0, 0, REJECT);
    assertThat(acquire(BOB, 500, true)).containsExactly(new Acquired(100, 199, 1));
  }

  @Test
  void aHugeBatchIsTakenInParts() {
    log = List.of(batch(0, 999_999));

    assertThat(acquire(ANN, 500, false)).containsExactly(new Acquired(0, 20_099, 1));
  }

  @Test
  void recordsThatAreAlikeTakeNoMemoryEach() {
    log = LongStream.range(0, 100).mapToObj(offset -> batch(offset, offset)).toList();
    acquire(ANN, 100, false);

    for (long offset = 1; offset < 100; offset++) {
      acknowledge(ANN, offset, offset, ACCEPT);
      window.takeChanges();
    }

    assertThat(window.snapshot()).hasSizeLessThan(20);
  }

  @Test
  void acknowledgementsOfWhichOneIsWrongChangeNothing() {
    acquire(ANN, 10, true);
    acquire(BOB, 10, true);

    assertThat(acknowledge(ANN, 5, 10, ACCEPT)).isEqualTo(Errors.INVALID_RECORD_STATE);
    assertThat(acknowledge(BOB, 10, Long.MAX_VALUE, ACCEPT)).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(window.lockedCount()).isEqualTo(20);
    assertThat(window.takeChanges()).isEmpty();
  }

  @Test
  void aRenewedLockOutlastsItsNeighbours() {
    acquire(ANN, 10, true);
    nowMs = 600;
    acknowledge(ANN, 4, 4, RENEW);

    assertThat(window.expire(rules, 999)).isZero();
    assertThat(window.expire(rules, 1000)).isEqualTo(9);
    assertThat(window.nextExpiryMs()).isEqualTo(1600);
    assertThat(window.takeChanges())
        .containsExactly(new StateBatch(0, 3, AVAILABLE, 1), new StateBatch(5, 9, AVAILABLE, 1));
  }

  @Test
  void recordsNearTheirLimitTravelInEverSmallerCompany() {
    rules = new DeliveryRules(1000, 10, 2000, true, false, "latest", "", false);
    log = List.of(batch(0, 511), batch(512, 600));
    List<Integer> sizes = new ArrayList<>();

    while (window.startOffset() == 0) {
      Acquired range = acquire(ANN, 512, false).get(0);
      sizes.add(range.size());
      acknowledge(ANN, range.firstOffset(), range.lastOffset(), RELEASE);
    }

    assertThat(sizes).containsExactly(512, 512, 512, 512, 512, 256, 128, 64, 32, 1);
    assertThat(acquire(ANN, 512, false)).containsExactly(new Acquired(1, 1, 10));
  }

  @Test
  void holesAndBatchesWithNothingToDeliverNeedNoAcknowledgement() {
    log = List.of(batch(5, 6), new LogBatch(7, 7, false), batch(50, 51));

    assertThat(acquire(ANN, 10, false))
        .containsExactly(new Acquired(5, 6, 1), new Acquired(50, 51, 1));
    assertThat(window.takeChanges()).containsExactly(new StateBatch(7, 49, ARCHIVED, 0));
    acknowledge(ANN, 5, 6, ACCEPT);
    assertThat(window.startOffset()).isEqualTo(50);
  }

  @Test
  void recordsThatNeverLeftWereNotDelivered() {
    window.takeBack(ANN, lock(ANN, 10, true));

    assertThat(acquire(BOB, 10, true)).containsExactly(new Acquired(0, 9, 1));
  }

  @Test
  void recordsWhoseLockEndedBeforeTheyLeftStayBehind() {
    List<Acquired> late = lock(ANN, 10, true);
    window.expire(rules, 1000);

    assertThat(window.handOver(ANN, late, rules, 1000)).isFalse();
  }

  @Test
  void aLastDeliveryIsNotUsedUpByALockThatEndsBeforeTheRecordLeaves() {
    window = new Window(0, List.of(new StateBatch(0, 0, AVAILABLE, 4)));

    lock(ANN, 1, true);
    window.expire(rules, 1000);
    lock(ANN, 1, true);
    window.releaseAll(ANN, rules);

    assertThat(acquire(BOB, 1, true)).containsExactly(new Acquired(0, 0, 5));
  }

  @Test
  void aStaleFetchCannotTakeBackWhatItsMemberHasGotSince() {
    List<Acquired> stale = lock(ANN, 10, true);
    window.expire(rules, 1000);
    assertThat(acquire(ANN, 10, true)).isEqualTo(stale);

    window.takeBack(ANN, stale);

    assertThat(window.lockedCount()).isEqualTo(10);
  }

  @Test
  void aStoredStateIsTakenUpWithItsHoles() {
    window =
        new Window(
            2, List.of(new StateBatch(4, 5, ACKNOWLEDGED, 1), new StateBatch(6, 7, AVAILABLE, 2)));

    assertThat(acquire(ANN, 1, false))
        .containsExactly(new Acquired(2, 3, 1), new Acquired(6, 7, 3), new Acquired(8, 9, 1));
  }

  private List<Acquired> acquire(Holder holder, int maxRecords, boolean exact) {
    List<Acquired> ranges = lock(holder, maxRecords, exact);
    assertThat(window.handOver(holder, ranges, rules, nowMs)).isTrue();
    return ranges;
  }

  /** The records do not leave yet. */
  private List<Acquired> lock(Holder holder, int maxRecords, boolean exact) {
    Stretch next = window.next(maxRecords, rules);
    if (next == null) {
      return List.of();
    }
    var read = log.stream().filter(batch -> batch.lastOffset() >= next.firstOffset()).toList();
    var demand = new Demand(maxRecords, 500, exact);
    return window.acquire(holder, next.firstOffset(), read, demand, rules, nowMs);
  }

  private Errors acknowledge(Holder holder, long first, long last, Acknowledgement.Type type) {
    var one = List.of(new Acknowledgement(first, last, type));
    return window.acknowledge(holder, one, rules, nowMs).error();
  }

  private static LogBatch batch(long firstOffset, long lastOffset) {
    return new LogBatch(firstOffset, lastOffset, true);
  }
}
