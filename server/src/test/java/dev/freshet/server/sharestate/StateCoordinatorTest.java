package dev.freshet.server.sharestate;

import static dev.freshet.server.sharestate.DeliveryState.ACKNOWLEDGED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.coordinator.MemoryLog;
import dev.freshet.server.runtime.HeapBudget;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.server.runtime.ManualExecutor;
import dev.freshet.server.sharestate.StateCall.Delete;
import dev.freshet.server.sharestate.StateCall.Initialize;
import dev.freshet.server.sharestate.StateCall.Read;
import dev.freshet.server.sharestate.StateCall.Summarize;
import dev.freshet.server.sharestate.StateCall.Write;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class StateCoordinatorTest {
  private static final long PRUNE_MS = 300_000;
  private static final SharePartitionKey BUSY = new SharePartitionKey("g", new Uuid(1, 1), 0);
  private static final SharePartitionKey COLD = new SharePartitionKey("g", new Uuid(2, 2), 0);

  private final ManualClock clock = new ManualClock();
  private final MemoryLog log = new MemoryLog();
  private final Set<Uuid> topics = new HashSet<>(Set.of(BUSY.topicId(), COLD.topicId()));
  private final List<Throwable> fatal = new ArrayList<>();
  private StateCoordinator states;

  /** Counts batches, as the log's offsets do. A restart drops those below it. */
  private int logStart;

  @BeforeEach
  void twoStates() throws ConfigException {
    restart();
    now(new Initialize(COLD, 1, 7));
    now(new Initialize(BUSY, 1, 0));
    now(new Read(BUSY, 5));
  }

  @AfterEach
  void noInvariantBroke() {
    assertThat(fatal).isEmpty();
  }

  @Test
  void aWriteIsAnsweredOnlyOnceItIsSafeAndIsGoneIfItsSyncFails() {
    log.holdSyncs();
    var answer = states.call(accept(3));
    assertThat(answer).isNotDone();

    log.finishSync(Errors.KAFKA_STORAGE_ERROR);

    assertThat(answer.join().error()).isEqualTo(Errors.NOT_COORDINATOR);
    assertThat(now(new Read(BUSY, 5)).startOffset()).isZero();
  }

  @Test
  void theFenceOfAReadOutlastsARestartAndOnlyTheFirstReadOfAnEpochWrites() throws ConfigException {
    restart();
    int records = log.records().size();

    assertThat(now(new Read(BUSY, 4)).error()).isEqualTo(Errors.FENCED_LEADER_EPOCH);
    assertThat(now(new Read(BUSY, 5)).error()).isEqualTo(Errors.NONE);
    assertThat(log.records()).hasSize(records);
  }

  @Test
  void aLeaderThatRemembersTheStateOfADeletedGroupCannotWriteToItsSuccessor() {
    now(new Delete(BUSY));
    now(new Initialize(BUSY, 1, 0));

    assertThat(now(accept(900)).error()).isEqualTo(Errors.FENCED_STATE_EPOCH);
  }

  @Test
  void theLogIsBoundedHoweverManyWritesComeBetweenTwoRounds() throws ConfigException {
    int mostBatches = 0;
    for (int offset = 0; offset < 110_000; offset++) {
      states.call(accept(offset)).join();
      mostBatches = Math.max(mostBatches, log.batches.size() - logStart);
    }
    restart();

    assertThat(mostBatches).isLessThanOrEqualTo(Pruning.MAX_REDUNDANT_RECORDS + 10);
    assertThat(log.records()).hasSizeLessThan(Pruning.MAX_REDUNDANT_RECORDS);
    assertThat(now(new Summarize(COLD)).startOffset()).isEqualTo(7);
    assertThat(now(new Read(BUSY, 5)))
        .extracting("startOffset", "batches")
        .containsExactly(109_999L, List.of(new StateBatch(109_999, 110_000, ACKNOWLEDGED, 1)));
  }

  @Test
  void aRoundLeavesOneSnapshotOfEachStateAndAnIdleLogAlone() throws ConfigException {
    now(accept(3));
    clock.advance(PRUNE_MS);
    int batches = log.batches.size();

    clock.advance(3 * PRUNE_MS);
    assertThat(log.batches).hasSize(batches);

    restart();
    assertThat(log.records()).hasSize(2);
    assertThat(now(new Read(BUSY, 5)).batches()).isEqualTo(accept(3).batches());
  }

  @Test
  void nothingIsDroppedBeforeTheSnapshotsAreSafe() {
    log.holdSyncs();
    clock.advance(PRUNE_MS);
    log.finishSync(Errors.KAFKA_STORAGE_ERROR);

    assertThat(logStart).isZero();
    assertThat(now(new Summarize(COLD)).startOffset()).isEqualTo(7);
  }

  @Test
  void aReplayMayBeginAnywhereBelowTheCut() throws ConfigException {
    now(accept(3));
    clock.advance(PRUNE_MS);

    logStart = 2; // Updates come first, whose snapshot is gone.
    restart();

    assertThat(now(new Read(BUSY, 5)).startOffset()).isEqualTo(3);
  }

  @Test
  void theStatesOfTopicsThatWereDeletedMeanwhileAreRemovedByTheLoad() throws ConfigException {
    topics.clear();
    restart();

    clock.advance(PRUNE_MS);

    restart();
    assertThat(log.records()).isEmpty();
  }

  private static Write accept(long startOffset) {
    var batch = new StateBatch(startOffset + 1, startOffset + 1, ACKNOWLEDGED, 1);
    return new Write(BUSY, 1, 5, startOffset, 1, List.of(batch));
  }

  private StoredState now(StateCall call) {
    return states.call(call).getNow(null);
  }

  private void restart() throws ConfigException {
    if (states != null) {
      states.close();
    }
    log.batches.subList(0, logStart).clear();
    logStart = 0;
    log.finishSync(Errors.NONE);
    states =
        new StateCoordinator(
            log,
            partition -> {
              int end = log.batches.size();
              return () -> logStart = end;
            },
            key -> topics.contains(key.topicId()),
            BrokerConfig.parse(Map.of()),
            new Environment(
                clock,
                new ManualExecutor(),
                List.of(),
                fatal::add,
                new HeapBudget(Long.MAX_VALUE)));
  }
}
