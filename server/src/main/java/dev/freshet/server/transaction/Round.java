package dev.freshet.server.transaction;

import dev.freshet.server.coordinator.Coordinator;
import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.coordinator.Operation;
import dev.freshet.server.runtime.Clock;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.Errors;

/**
 * Visits the state of every partition at intervals, loading it if need be. It takes one partition
 * at a time, so that it never fills the pool. Its monitor guards its timer.
 */
final class Round {
  private final Coordinator<TransactionRecord, TransactionState> coordinator;
  private final Environment environment;
  private final Consumer<TransactionState> visit;
  private Clock.Timer timer = () -> {};
  private boolean stopped;

  Round(
      Coordinator<TransactionRecord, TransactionState> coordinator,
      Environment environment,
      Consumer<TransactionState> visit) {
    this.coordinator = coordinator;
    this.environment = environment;
    this.visit = visit;
  }

  synchronized void repeat(long delayMs, long intervalMs) {
    if (!stopped) {
      timer = environment.clock().schedule(delayMs, () -> goOn(0, intervalMs));
    }
  }

  synchronized void stop() {
    stopped = true;
    timer.cancel();
  }

  private void goOn(int partition, long intervalMs) {
    if (partition >= coordinator.partitionCount()) {
      repeat(intervalMs, intervalMs);
      return;
    }
    Operation<TransactionState, Errors> operation =
        (state, reply) -> {
          visit.accept(state);
          reply.sendNow(Errors.NONE);
        };
    environment
        .pool()
        .execute(
            () -> {
              var unused =
                  coordinator
                      .submitTo(partition, operation, error -> error)
                      .thenRun(() -> goOn(partition + 1, intervalMs));
            });
  }
}
