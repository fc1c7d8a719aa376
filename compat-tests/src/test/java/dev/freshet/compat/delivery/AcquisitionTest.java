package dev.freshet.compat.delivery;

import static dev.freshet.compat.delivery.RawWorker.ACCEPT;
import static dev.freshet.compat.delivery.RawWorker.GAP;
import static dev.freshet.compat.delivery.RawWorker.REJECT;
import static dev.freshet.compat.delivery.RawWorker.RELEASE;
import static dev.freshet.compat.delivery.RawWorker.RENEW;
import static dev.freshet.compat.delivery.RawWorker.partitionIn;
import static dev.freshet.compat.delivery.RawWorker.rangesIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.Differs;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AcquisitionTest extends OneQueue {
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void membersGetDifferentBatchesAndOnlyReleasedRecordsReturn(int version) {
    ann.version = version;
    bob.version = version;
    append(4);
    append(3);

    assertThat(rangesIn(ann.await(request -> request.setMaxRecords(2)))).containsExactly("0-3#1");
    assertThat(bob.acquire()).containsExactly("4-6#1");
    assertThat(ann.acknowledge(0, 3, ACCEPT, RELEASE, REJECT, GAP)).isEqualTo(Errors.NONE);

    assertThat(bob.acquire()).containsExactly("1-1#2");
    assertThat(ann.fetchOnce()).isEmpty();
  }

  @Test
  void aRecordLimitHoldsInsideABatch() {
    append(10);

    assertThat(ann.acquireExactly(3)).containsExactly("0-2#1");
    assertThat(bob.acquireExactly(4)).containsExactly("3-6#1");
  }

  @Test
  void onlyTheBatchesOfAcquiredRecordsAreSent() {
    for (int batch = 0; batch < 3; batch++) {
      log.append(Batch.of("x".repeat(40_000), "y"));
    }
    ann.acquireExactly(2);

    var answer = bob.await(request -> request.setMaxRecords(2));

    assertThat(((MemoryRecords) answer.records()).batches())
        .allMatch(RecordBatch::isValid)
        .map(RecordBatch::baseOffset)
        .containsExactly(2L);
  }

  @Test
  void aBatchLargerThanTheByteLimitComesAlone() {
    append(2);
    append(2);

    assertThat(rangesIn(ann.await(request -> request.setMaxBytes(1)))).containsExactly("0-1#1");
  }

  @Test
  void aFetchCarriesAcknowledgements() {
    append(2);
    ann.acquire();
    append(1);

    var answer = ann.call(ann.fetchRequest(0, 1, ACCEPT).setMaxWaitMs(30_000));

    assertThat(answer.acquisitionLockTimeoutMs()).isEqualTo(30_000);
    assertThat(partitionIn(answer).acknowledgeErrorCode()).isZero();
    assertThat(rangesIn(partitionIn(answer))).containsExactly("2-2#1");
  }

  @Test
  void wrongAcknowledgementsAreRefusedAndChangeNothing() {
    append(4);
    ann.acquireExactly(2);
    bob.acquireExactly(2);

    assertThat(ann.acknowledge(1, 2, ACCEPT)).isEqualTo(Errors.INVALID_RECORD_STATE);
    assertThat(bob.acknowledge(2, 9, ACCEPT)).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(ann.acknowledge(1, 0, ACCEPT)).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(ann.acknowledge(0, 1)).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(ann.acknowledge(0, 1, ACCEPT, ACCEPT, ACCEPT)).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(ann.acknowledge(0, 1, 5)).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(ann.acknowledge(ann.acknowledgeRequest(0, 1, RENEW).setIsRenewAck(false)))
        .isEqualTo(Errors.INVALID_REQUEST);

    assertThat(ann.acknowledge(0, 1, RELEASE)).isEqualTo(Errors.NONE);
    assertThat(bob.acquire()).containsExactly("0-1#2");
  }

  @Test
  void aGroupCanForbidRenewals() {
    append(1);
    ann.acquire();
    assertThat(ann.acknowledge(0, 0, RENEW)).isEqualTo(Errors.NONE);

    queue.set("share.renew.acknowledge.enable", false);

    assertThat(ann.acknowledge(0, 0, RENEW)).isEqualTo(Errors.INVALID_RECORD_STATE);
  }

  @Test
  void deliveriesNarrowTowardsTheLimitAndEndThere() {
    append(8);
    for (String range : List.of("0-7#1", "0-7#2", "0-7#3", "0-3#4", "0-0#5")) {
      assertThat(ann.acquire()).containsExactly(range);
      assertThat(ann.acknowledge(0, range.charAt(2) - '0', RELEASE)).isEqualTo(Errors.NONE);
    }

    assertThat(ann.acquire()).containsExactly("1-1#5");
  }

  @Test
  void aFullWindowOpensWhenItsOldestRecordIsSettled() {
    queue.set("share.partition.max.record.locks", 100);
    append(100);
    append(5);
    assertThat(rangesIn(ann.await(request -> request.setMaxRecords(1)))).containsExactly("0-99#1");
    assertThat(bob.fetchOnce()).isEmpty();
    bob.client.send(bob.fetchRequest().setMaxWaitMs(30_000), 2);

    ann.acknowledge(0, 99, ACCEPT);

    assertThat(rangesIn(partitionIn(bob.client.receive()))).containsExactly("100-104#1");
  }

  @Test
  void aWaitingFetchIsWokenByTheRecordsThatCompleteItsMinBytes() {
    append(1);
    ann.acquire();
    ann.client.send(ann.fetchRequest().setMinBytes(1000).setMaxWaitMs(600_000), 2);
    append(1);
    assertThat(ann.client.staysSilentFor(Duration.ofMillis(100))).isTrue();

    log.append(Batch.of("x".repeat(1000)));

    assertThat(rangesIn(partitionIn(ann.client.receive()))).containsExactly("1-2#1");
  }

  @Test
  void deliveryGoesOnFromALogStartThatHasMoved() {
    append(3);
    append(3);
    append(3);
    ann.acquireExactly(3);

    log.client().deleteRecords(log.topic(), 0, 6);

    assertThat(bob.acquire()).containsExactly("6-8#1");
    assertThat(ann.acknowledge(0, 2, RELEASE)).isEqualTo(Errors.NONE);
    assertThat(ann.fetchOnce()).isEmpty();
  }

  @Test
  void aNewGroupCanStartAtATime() {
    long nowMs = System.currentTimeMillis();
    log.append(Batch.of().add(nowMs - 7_200_000, null, "old").add(nowMs, null, "new"));
    queue.set("share.auto.offset.reset", "by_duration:PT1H");

    assertThat(ann.acquire()).containsExactly("1-1#1");
  }

  @Test
  @Differs("share-reset")
  void afterAResetNothingComesFromTheOldPositionNotEvenInTheOldSession() throws Exception {
    append(5);
    ann.acquireExactly(3);
    ann.acknowledge(0, 2, ACCEPT);
    ann.leave();

    admin.alterShareGroupOffsets(queue.group(), Map.of(log.topic().partition(0), 1L)).all().get();

    assertThat(ann.join().acquire()).containsExactly("1-4#1");
  }

  @Test
  @Differs("share-reset")
  void aGroupThatIsDeletedAndMadeAgainStartsAnewEvenIfItHadCaughtUp() throws Exception {
    append(5);
    ann.acquire();
    ann.acknowledge(0, 4, ACCEPT);
    ann.leave();

    admin.deleteShareGroups(List.of(queue.group())).all().get();
    queue.set("share.auto.offset.reset", "earliest");

    assertThat(bob.join().acquire()).containsExactly("0-4#1");
  }
}
