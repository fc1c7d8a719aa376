package dev.freshet.storage.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.storage.batch.Batches;
import dev.freshet.storage.batch.Marker;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.cleanup.CompactionPolicy;
import dev.freshet.storage.cleanup.Compactor;
import dev.freshet.storage.codec.Codec;
import dev.freshet.storage.disk.Fault;
import dev.freshet.storage.segment.LogSlice;
import dev.freshet.storage.segment.ReadLimit;
import dev.freshet.storage.segment.SegmentFile;
import dev.freshet.storage.simulation.Seeds;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a follower does to its log: copy, cut the tail, and begin anew. */
class ReplicatedLogTest {
  private static final ReadLimit ALL = new ReadLimit(1 << 20, true);

  @Test
  void aCrashAnywhereInACutLeavesASoundLogThatCanBeCutAgain() {
    Seeds.run(
        400,
        seed -> {
          var luck = new SplittableRandom(seed);
          try (TestStore test = new TestStore(luck.nextLong(), 10, true)) {
            for (int run = 0; run < 4; run++) {
              test.append(9);
              if (luck.nextBoolean()) {
                test.checkpoint();
              }
            }
            long offset = 1L + luck.nextInt(35);
            test.disk.plan(luck.nextBoolean() ? Fault.POWER_CUT : Fault.KILL, luck.nextInt(30));
            test.log = test.store.truncate(test.log, offset, 0);
            boolean finished = !test.disk.isDown();
            test.disk.cutPower();
            test.restart();

            long end = test.log.end().offset();
            assertThat(end).isBetween(offset, finished ? offset : 36);
            assertThat(test.offsets()).isEqualTo(TestStore.range(0, end));
            if (end > offset) {
              test.log = test.store.truncate(test.log, offset, 0);
            }
            test.append(12);
            test.checkpoint();
            test.restart();
            assertThat(test.offsets()).isEqualTo(TestStore.range(0, offset + 12));
            assertThat(test.reader().withMaxTimestamp().offset()).isEqualTo(offset + 11);
          }
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCutTakesBackWhatItsBatchesSaidOfProducersAndEpochs(boolean checkpoints) throws Exception {
    try (TestStore test = new TestStore(0, 10, true)) {
      test.log.append(transactional(0), Origin.CLIENT.verifiedAt(0), 1, 0);
      test.log.setHighWatermark(test.log.sync());
      test.checkpoint();
      test.log.append(transactional(1), Origin.CLIENT, 1, 0);
      test.log.append(transactional(2), Origin.CLIENT, 2, 0);
      test.log.append(new Marker(false, 0).toBatch(1, (short) 0, 0), Origin.COORDINATOR, 2, 0);
      if (checkpoints) {
        test.checkpoint();
      }

      test.log = test.store.truncate(test.log, 2, 0);

      assertThat(test.log.highWatermark().offset()).isEqualTo(1);
      assertThat(test.log.epochs().latest()).isEqualTo(1);
      assertThat(test.log.segments().abortedIn(0, 10)).isEmpty();
      assertThat(test.log.stableEnd().offset()).isZero();
      assertThat(test.log.append(transactional(2), Origin.CLIENT, 3, 7))
          .isEqualTo(new AppendResult.Stored(2, 2, 7));
    }
  }

  @Test
  void aCutAboveACommittedSnapshotDoesNotReadTheLogFromItsStart() throws Exception {
    try (TestStore test = new TestStore(0, 10, true)) {
      test.append(95);
      test.checkpoint();
      test.log.append(TestStore.batch(95), Origin.CLIENT, 0, 0);
      test.log.append(TestStore.batch(96), Origin.CLIENT, 0, 0);
      test.checkpoint();
      test.restart();
      AtomicLong readOfFirst = test.countReads(SegmentFile.LOG.nameFor(0));

      test.log = test.store.truncate(test.log, 96, 0);

      assertThat(test.log.end().offset()).isEqualTo(96);
      assertThat(readOfFirst).hasValue(0);
    }
  }

  @Test
  void anAnswerOnItsWayOutKeepsTheBytesThatWereCut() throws Exception {
    try (TestStore test = new TestStore(0, 10, true)) {
      test.append(5);
      try (LogSlice slice = test.reader().slice(0, test.log.end(), ALL)) {
        ByteBuffer before = slice.copy();

        test.log = test.store.truncate(test.log, 2, 0);
        test.log.append(TestStore.batch(2), Origin.CLIENT, 9, 0);

        assertThat(slice.copy()).isEqualTo(before);
        assertThat(test.offsets()).containsExactly(0L, 1L, 2L);
      }
    }
  }

  @Test
  void aLogThatBeginsAnewKeepsItsOffsetThroughAPowerCut() throws Exception {
    try (TestStore test = new TestStore(0, 10, true)) {
      test.append(15);
      test.checkpoint();

      test.log = test.store.restartAt(test.log, 700);
      test.disk.cutPower();
      test.restart();

      assertThat(test.log.highWatermark().offset()).isEqualTo(700);
      test.append(2);
      assertThat(test.offsets()).containsExactly(700L, 701L);
    }
  }

  @Test
  void aCopyOfACompactedLogSurvivesAPowerCutWithItsGaps() throws Exception {
    try (TestStore leader = new TestStore(0, 10, true);
        TestStore follower = new TestStore(1, 25, true)) {
      leader.append(45);
      leader.compact();

      while (follower.log.end().offset() < 45) {
        long offset = follower.log.end().offset();
        try (LogSlice slice = leader.reader().slice(offset, leader.log.end(), ALL)) {
          follower.log.copy(slice.copy(), offset, 0, 0);
        }
      }
      follower.log.sync();
      follower.disk.cutPower();
      follower.restart();

      assertThat(follower.offsets()).isEqualTo(leader.offsets()).hasSize(15);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRetryIsRecognisedBehindWhatItsProducerSentToLaterLeaders(boolean checkpoints)
      throws Exception {
    IntFunction<RecordBatch> batch =
        sequence -> Batches.of(Codec.NONE, 1, 0, sequence, Batches.record(0, "k", "v"));
    try (TestStore test = new TestStore(0, 10, true)) {
      for (int sequence = 0; sequence < 15; sequence++) {
        test.log.append(batch.apply(sequence), Origin.CLIENT, sequence / 5, 0);
      }
      if (checkpoints) {
        test.checkpoint();
      }
      var first = new AppendResult.Stored(0, 0, 0);

      assertThat(test.log.append(batch.apply(0), Origin.CLIENT, 2, 0)).isEqualTo(first);
      test.restart();
      assertThat(test.log.append(batch.apply(0), Origin.CLIENT, 3, 0)).isEqualTo(first);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {21, 50})
  void sequencesWhosePlaceIsForgottenAreKnownAsStoredAfterRestarts(int batches) throws Exception {
    IntFunction<RecordBatch> batch =
        sequence -> Batches.of(Codec.NONE, 1, 0, sequence, Batches.record(0, "k", "v"));
    try (TestStore test = new TestStore(0, 10, true)) {
      for (int sequence = 0; sequence < batches; sequence++) {
        test.log.append(batch.apply(sequence), Origin.CLIENT, 0, 0);
      }
      for (int next = batches; next < batches + 2; next++) {
        test.checkpoint();
        test.restart();

        assertThat(test.log.producers().hasStored(batch.apply(0))).isTrue();
        assertThat(test.log.producers().hasStored(batch.apply(next))).isFalse();
        assertThat(test.log.append(batch.apply(0), Origin.CLIENT, 0, 0))
            .isEqualTo(new AppendResult.SequenceGap(next, 0));
        test.log.append(batch.apply(next), Origin.CLIENT, 0, 0);
      }
    }
  }

  @Test
  void aLogRefusesWritesOfAnEpochThatIsOver() throws Exception {
    try (TestStore test = new TestStore(0, 10, true)) {
      test.log.enterEpoch(5);

      assertThatThrownBy(() -> test.log.append(TestStore.batch(0), Origin.CLIENT, 4, 0))
          .isInstanceOf(EpochOverException.class);
      assertThatThrownBy(() -> test.log.copy(TestStore.batch(0).bytes(), 0, 4, 0))
          .isInstanceOf(EpochOverException.class);
      assertThat(test.log.end().offset()).isZero();
    }
  }

  @Test
  void aTombstoneStaysUntilEveryReplicaHasCleanedPastIt() throws Exception {
    try (TestStore test = new TestStore(0, 10, true)) {
      test.append(1);
      test.log.append(Batches.of(0, "gone", null), Origin.CLIENT, 0, 0);
      test.append(1);
      test.log.roll();
      var compactor = new Compactor(test.log, test.decompressors);
      var policy = new CompactionPolicy(0, 0, Long.MAX_VALUE, 0);
      Callable<Boolean> pass = () -> compactor.compactIfDue(policy, 10_000, sizeBytes -> {}, 0);

      assertThat(List.of(pass.call(), pass.call(), pass.call())).containsExactly(true, true, false);
      assertThat(keysOf(test)).contains("gone");

      test.log.setCleanedEverywhere(2);
      assertThat(pass.call()).isTrue();
      assertThat(keysOf(test)).containsExactly("key0", "key2");
    }
  }

  private static List<String> keysOf(TestStore test) throws IOException {
    List<String> keys = new ArrayList<>();
    test.reader()
        .forEachRecord(Long.MAX_VALUE, (batch, record) -> keys.add(Batches.text(record.key())));
    return keys;
  }

  private static RecordBatch transactional(int sequence) {
    return Batches.transactional(Codec.NONE, 1, 0, sequence, Batches.record(0, "k", "v"));
  }
}
