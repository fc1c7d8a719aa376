package dev.freshet.server.transaction;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.partition.TransactionEnd;
import dev.freshet.server.runtime.Clock;
import dev.freshet.storage.batch.Marker;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.protocol.Errors;

/**
 * Takes decided transactions to their end: once the decision is safe, writes the markers until all
 * are committed, then stores that. Owned by a coordinator partition's executor.
 */
final class Completions {
  /** How long a request waits for markers, which spares its client a back-off. */
  static final long PATIENCE_MS = 100;

  private static final long FIRST_RETRY_MS = 20;

  /** Short, because it adds to the stall of a failover. */
  private static final long MAX_RETRY_MS = 200;

  /** An election is over sooner, and is no cause for a warning. */
  private static final int QUIET_ATTEMPTS = 30;

  private final Map<String, Completion> underWay = new HashMap<>();
  private final Ledger ledger;
  private final Effects<TransactionRecord> effects;
  private final Services services;

  Completions(Ledger ledger, Effects<TransactionRecord> effects, Services services) {
    this.ledger = ledger;
    this.effects = effects;
    this.services = services;
  }

  /**
   * Finishes a transaction whose decision was just stored or replayed.
   *
   * @param onDecided run once the decision is safe
   */
  void finish(String transactionalId, Transaction prepared, Runnable onDecided) {
    var completion = new Completion(transactionalId, prepared);
    underWay.put(transactionalId, completion);
    effects.whenSafe(
        () -> {
          onDecided.run();
          completion.writeMarkers();
        });
  }

  /**
   * Runs the first task when a prepared transaction is complete, or the second if that takes long.
   */
  void await(String transactionalId, Runnable onComplete, Runnable onImpatient) {
    Map<Object, Runnable> waiters = requireNonNull(underWay.get(transactionalId)).waiters;
    var ticket = new Object();
    Runnable giveUp =
        () -> {
          if (waiters.remove(ticket) != null) {
            onImpatient.run();
          }
        };
    // Session time would stand still during the very syncs that are being waited for.
    Clock.Timer patience = services.clock().schedule(PATIENCE_MS, () -> effects.resume(giveUp));
    waiters.put(
        ticket,
        () -> {
          patience.cancel();
          onComplete.run();
        });
  }

  /**
   * A transaction as clients see it: while it ends, with only the partitions that lack a marker.
   */
  Transaction shown(String transactionalId, Transaction stored) {
    Completion completion = underWay.get(transactionalId);
    return completion == null ? stored : stored.withPartitions(new TreeSet<>(completion.unmarked));
  }

  private final class Completion {
    final Map<Object, Runnable> waiters = new LinkedHashMap<>();
    Set<PartitionRef> unmarked;
    private final String transactionalId;
    private final Transaction prepared;
    private long retryMs = FIRST_RETRY_MS;
    private long attempts;

    Completion(String transactionalId, Transaction prepared) {
      this.transactionalId = transactionalId;
      this.prepared = prepared;
      unmarked = prepared.partitions();
    }

    void writeMarkers() {
      attempts++;
      var marker = new Marker(prepared.phase() == Phase.PREPARE_COMMIT, effects.leaderEpoch());
      var end = new TransactionEnd(prepared.producer(), marker, prepared.transactionV2());
      var unused =
          services
              .markers()
              .write(end, unmarked)
              .thenAccept(failures -> effects.resume(() -> afterMarkers(failures)));
    }

    private void afterMarkers(Map<PartitionRef, Errors> failures) {
      unmarked = new HashSet<>();
      failures.forEach(this::noteFailure);
      if (unmarked.isEmpty()
          && ledger.storeComplete(transactionalId, prepared.completed(effects.wallMs()))) {
        underWay.remove(transactionalId);
        List<Runnable> waiting = List.copyOf(waiters.values());
        waiters.clear();
        waiting.forEach(Runnable::run);
      } else {
        effects.schedule(retryMs, this::writeMarkers);
        retryMs = Math.min(2 * retryMs, MAX_RETRY_MS);
      }
    }

    /** Nothing of the transaction is open in a partition that is gone or has seen a later epoch. */
    private void noteFailure(PartitionRef partition, Errors error) {
      if (error == Errors.UNKNOWN_TOPIC_OR_PARTITION || error == Errors.INVALID_PRODUCER_EPOCH) {
        return;
      }
      unmarked.add(partition);
      if (attempts > QUIET_ATTEMPTS) {
        services
            .warnings()
            .warn(
                "Cannot end the transaction of %s in %s-%d, and will keep trying: %s"
                    .formatted(transactionalId, partition.topic(), partition.index(), error));
      }
    }
  }
}
