package dev.freshet.server.coordinator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.common.protocol.Errors.COORDINATOR_LOAD_IN_PROGRESS;
import static org.apache.kafka.common.protocol.Errors.COORDINATOR_NOT_AVAILABLE;
import static org.apache.kafka.common.protocol.Errors.KAFKA_STORAGE_ERROR;
import static org.apache.kafka.common.protocol.Errors.NOT_COORDINATOR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.runtime.HeapBudget;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.server.runtime.ManualExecutor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A coordinator whose partition stays where it is. */
final class CoordinatorTest {
  private final ManualClock clock = new ManualClock();
  private final ManualExecutor pool = new ManualExecutor();
  private final MemoryLog log = new MemoryLog();
  private final List<Throwable> fatal = new ArrayList<>();
  private final Coordinator<String, Letters> coordinator = coordinatorOn(pool);

  @Test
  void loadsNothingUntilItIsUsed() {
    clock.advance(60_000);
    assertThat(log.replays).isZero();

    assertThat(write("a")).isCompletedWithValue("a");
    assertThat(read()).isCompletedWithValue("a");
    assertThat(log.replays).isOne();
    assertThat(clock.pendingTimers()).isZero();
  }

  @Test
  void writesAndReadsWaitForTheHighWatermarkAndShareOneSync() {
    log.holdSyncs();
    var first = write("a");
    var read = read();
    var second = write("b");
    assertThat(log.records()).hasSize(2);
    assertThat(List.of(first, read, second)).noneMatch(CompletableFuture::isDone);

    log.finishSync(Errors.NONE);

    assertThat(first).isCompletedWithValue("a");
    assertThat(read).isCompletedWithValue("a");
    assertThat(second).isCompletedWithValue("ab");
  }

  @Test
  void aLoadedPartitionCommitsWithoutThePool() {
    assertThat(read()).isDone();
    pool.stall();
    log.holdSyncs();

    var write = write("a");
    log.finishSync(Errors.NONE);

    assertThat(write).isCompletedWithValue("a");
  }

  @Test
  void writesThatQueueBehindAnAppendShareBatchesUpToTheLimit() {
    log.maxBatchBytes = batchBytes("b", "c");
    log.holdAppends();
    var writes = Stream.of("a", "b", "c", "d").map(this::write).toList();

    log.releaseAppends();

    assertThat(log.batches)
        .map(MemoryLog::recordsIn)
        .extracting(List::size)
        .containsExactly(1, 2, 1);
    assertThat(writes)
        .extracting(CompletableFuture::join)
        .containsExactly("a", "ab", "abc", "abcd");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 56, 57, 58, 63, 64, 8183, 8184, 8192, 100_000})
  void refusesABatchOneByteOverTheLimitAndKeepsItsState(int length) {
    String letters = "x".repeat(length);
    log.maxBatchBytes = batchBytes(letters) - 1;
    assertThat(write(letters)).isCompletedWithValue("too large");

    log.maxBatchBytes++;
    assertThat(write(letters)).isCompletedWithValue(letters);
    assertThat(log.replays).isOne();
  }

  @Test
  void aFailedAppendFailsAllThatWaitAndTheStateIsReplayed() {
    assertThat(write("a")).isDone();
    var parked = submit((state, reply) -> {});
    log.holdAppends();
    var failing = write("b");
    var behind = write("c");
    var read = read();

    log.failNextAppend(KAFKA_STORAGE_ERROR);
    log.releaseAppends();

    assertThat(List.of(parked, failing, behind, read))
        .allSatisfy(answer -> assertThat(answer).isCompletedWithValue(NOT_COORDINATOR.name()));
    assertThat(write("d")).isCompletedWithValue("ad");
    assertThat(log.records()).hasSize(2);
  }

  @Test
  void aFailedSyncFailsItsRepliesAndStopsTheTimers() {
    var fired = new AtomicBoolean();
    assertThat(submit((state, reply) -> state.effects.schedule(100, () -> fired.set(true))))
        .isNotDone();
    log.holdSyncs();
    var write = write("a");

    log.finishSync(Errors.NOT_ENOUGH_REPLICAS);
    clock.advance(1000);

    assertThat(write).isCompletedWithValue(COORDINATOR_NOT_AVAILABLE.name());
    assertThat(fired).isFalse();
    assertThat(read()).isCompletedWithValue("");
  }

  @Test
  void replayedRecordsAreShownOnlyOnceTheyAreSafe() {
    log.holdSyncs();
    assertThat(write("a")).isNotDone();

    var read = coordinatorOn(pool).submit("key", Letters::read, Errors::name);
    assertThat(read).isNotDone();
    log.finishSync(Errors.NONE);

    assertThat(read).isCompletedWithValue("a");
  }

  @Test
  void requestsWaitForAQuickLoadAndAreToldOfASlowOne() {
    List<Runnable> replay = new ArrayList<>();
    var slow =
        coordinatorOn(task -> (replay.isEmpty() ? (Executor) replay::add : pool).execute(task));
    Supplier<CompletableFuture<String>> read =
        () -> slow.submit("key", Letters::read, Errors::name);
    var early = read.get();
    clock.advance(Shard.LOAD_PATIENCE_MS - 1);
    assertThat(early).isNotDone();

    clock.advance(1);
    assertThat(early).isCompletedWithValue(COORDINATOR_LOAD_IN_PROGRESS.name());
    assertThat(read.get()).isCompletedWithValue(COORDINATOR_LOAD_IN_PROGRESS.name());

    replay.get(0).run();
    assertThat(read.get()).isCompletedWithValue("");
  }

  @Test
  void aFailedLoadIsTriedAgainByTheNextRequest() {
    log.failReplays = true;
    assertThat(read()).isCompletedWithValue(COORDINATOR_NOT_AVAILABLE.name());

    log.failReplays = false;
    assertThat(read()).isCompletedWithValue("");
  }

  @Test
  void closingFailsParkedAndLaterRequests() {
    var parked = submit((state, reply) -> {});

    coordinator.close();

    assertThat(parked).isCompletedWithValue(NOT_COORDINATOR.name());
    assertThat(read()).isCompletedWithValue(NOT_COORDINATOR.name());
  }

  @Test
  void aBrokenInvariantIsFatalAndItsWritesNeverReachTheLog() {
    var bug = new IllegalStateException();
    var answer =
        submit(
            (state, reply) -> {
              state.effects.write(List.of("a"));
              throw bug;
            });

    assertThat(fatal).containsExactly(bug);
    assertThat(answer).isCompletedWithValue(NOT_COORDINATOR.name());
    assertThat(log.records()).isEmpty();
  }

  @Test
  void operationsFromManyThreadsRunOneAtATimeAndInEachThreadsOrder() throws InterruptedException {
    ExecutorService threads = Executors.newFixedThreadPool(6);
    var shared = coordinatorOn(threads);
    var answers = new ConcurrentLinkedQueue<CompletableFuture<String>>();
    List<String> alphabets = List.of("abcde", "fghij", "klmno", "pqrst");
    List<Callable<Void>> writers = new ArrayList<>();
    for (String alphabet : alphabets) {
      writers.add(
          () -> {
            for (String letter : alphabet.repeat(100).split("", 500)) {
              answers.add(shared.submit("key", (s, reply) -> s.write(letter, reply), Errors::name));
            }
            return null;
          });
    }
    try {
      threads.invokeAll(writers);
      answers.forEach(CompletableFuture::join);
    } finally {
      threads.shutdown();
    }

    String replayed = read().join();
    for (String alphabet : alphabets) {
      assertThat(replayed.replaceAll("[^" + alphabet + "]", "")).isEqualTo(alphabet.repeat(100));
    }
  }

  @Test
  void placesKeysAsKafkaDoes() {
    assertThat("polygenelubricants".hashCode()).isEqualTo(Integer.MIN_VALUE);
    for (String key : List.of("", "orders", "console-consumer-1", "polygenelubricants")) {
      assertThat(Coordinator.partitionFor(key, 50))
          .isEqualTo(org.apache.kafka.common.utils.Utils.abs(key.hashCode()) % 50);
    }
  }

  private Coordinator<String, Letters> coordinatorOn(Executor executor) {
    var environment =
        new Environment(clock, executor, List.of(), fatal::add, new HeapBudget(Long.MAX_VALUE));
    return new Coordinator<>(log, new Letters.Codec(), Letters::new, environment);
  }

  private CompletableFuture<String> write(String letters) {
    return submit((state, reply) -> state.write(letters, reply));
  }

  private CompletableFuture<String> read() {
    return submit(Letters::read);
  }

  private CompletableFuture<String> submit(Operation<Letters, String> operation) {
    return coordinator.submit("key", operation, Errors::name);
  }

  private static int batchBytes(String... keys) {
    var records =
        Stream.of(keys).map(key -> new SimpleRecord(0, key.getBytes(UTF_8), (byte[]) null));
    return MemoryRecords.withRecords(Compression.NONE, records.toArray(SimpleRecord[]::new))
        .sizeInBytes();
  }
}
