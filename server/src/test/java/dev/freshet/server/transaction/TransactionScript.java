package dev.freshet.server.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.coordinator.MemoryLog;
import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.partition.Producer;
import dev.freshet.server.partition.TransactionEnd;
import dev.freshet.server.partition.TransactionGate.Claim;
import dev.freshet.server.partition.TransactionGate.Verdict;
import dev.freshet.server.runtime.HeapBudget;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.server.runtime.ManualExecutor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * What tests of the transaction coordinator share: a broker's parts, by hand, and a client's moves.
 */
abstract class TransactionScript {
  static final String ID = "writer";
  static final int TIMEOUT_MS = 5000;
  static final PartitionRef ORDERS = new PartitionRef("orders", 0);
  static final PartitionRef PAYMENTS = new PartitionRef("payments", 0);
  static final Ending COMMIT = new Ending(true, true);
  static final Ending ABORT = new Ending(false, true);

  /** A marker that reached a partition. */
  record Written(PartitionRef partition, Producer producer, boolean commit) {}

  final ManualClock clock = new ManualClock();
  final MemoryLog log = new MemoryLog();
  final List<Written> markers = new ArrayList<>();
  final Map<PartitionRef, Errors> markerErrors = new HashMap<>();

  /** Stalling it holds markers up. */
  final ManualExecutor markerWrites = new ManualExecutor();

  final ManualExecutor idGrants = new ManualExecutor();
  boolean idsFail;
  TransactionCoordinator transactions;

  private final List<Throwable> fatal = new ArrayList<>();
  private long nextId = 100;

  @BeforeEach
  void restart() throws ConfigException {
    if (transactions != null) {
      transactions.close();
    }
    var environment =
        new Environment(
            clock, new ManualExecutor(), List.of(), fatal::add, new HeapBudget(Long.MAX_VALUE));
    transactions =
        new TransactionCoordinator(
            log, this::write, this::newId, BrokerConfig.parse(Map.of()), environment);
  }

  @AfterEach
  void noInvariantBroke() {
    assertThat(fatal).isEmpty();
  }

  Producer init(Producer claimed) {
    return granted(transactions.init(ID, TIMEOUT_MS, claimed));
  }

  CompletableFuture<Verdict> add(Producer producer, PartitionRef... partitions) {
    return transactions.admit(Claim.ofWrite(ID, producer, Set.of(partitions), true));
  }

  /** A new producer with an open transaction. */
  Producer begin(PartitionRef... partitions) {
    Producer producer = init(null);
    assertThat(now(add(producer, partitions)).error()).isEqualTo(Errors.NONE);
    return producer;
  }

  Transaction described() {
    return now(transactions.describe(ID)).transactions().get(ID);
  }

  static Producer granted(CompletableFuture<Grant> answer) {
    assertThat(now(answer).error()).isEqualTo(Errors.NONE);
    return now(answer).producer();
  }

  static <T> T now(CompletableFuture<T> answer) {
    assertThat(answer).isDone();
    return answer.join();
  }

  static Producer after(Producer producer) {
    return new Producer(producer.id(), (short) (producer.epoch() + 1));
  }

  private CompletableFuture<Map<PartitionRef, Errors>> write(
      TransactionEnd end, Set<PartitionRef> partitions) {
    return CompletableFuture.supplyAsync(
        () -> {
          var failures = new HashMap<>(markerErrors);
          failures.keySet().retainAll(partitions);
          partitions.stream()
              .filter(partition -> !failures.containsKey(partition))
              .forEach(
                  partition ->
                      markers.add(new Written(partition, end.producer(), end.marker().commit())));
          return failures;
        },
        markerWrites);
  }

  private CompletableFuture<Long> newId() {
    return idsFail
        ? CompletableFuture.failedFuture(new IOException("The test stores no block of ids"))
        : CompletableFuture.supplyAsync(() -> nextId++, idGrants);
  }
}
