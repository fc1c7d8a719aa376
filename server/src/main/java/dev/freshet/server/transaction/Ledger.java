package dev.freshet.server.transaction;

import dev.freshet.server.coordinator.Demand;
import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.runtime.RareLog;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The transactional ids of one coordinator partition. Owned by that partition's executor. */
final class Ledger {
  private final Map<String, Transaction> transactions = new HashMap<>();
  private final Effects<TransactionRecord> effects;
  private final RareLog warnings;

  Ledger(Effects<TransactionRecord> effects, RareLog warnings) {
    this.effects = effects;
    this.warnings = warnings;
  }

  void apply(TransactionRecord record) {
    if (record.transaction() == null) {
      transactions.remove(record.transactionalId());
    } else {
      transactions.put(record.transactionalId(), record.transaction());
    }
  }

  @Nullable Transaction get(String transactionalId) {
    return transactions.get(transactionalId);
  }

  Map<String, Transaction> snapshot() {
    return new HashMap<>(transactions);
  }

  /** Returns false, with nothing changed, if the record is too large. */
  boolean store(String transactionalId, Transaction next) {
    return warnUnless(
        effects.write(List.of(new TransactionRecord(transactionalId, next))), transactionalId);
  }

  /** As {@link #store}, but also refuses a transaction whose end would be too large to store. */
  boolean storeOpen(String transactionalId, Transaction open) {
    Transaction largestEnd = open.prepared(false, true, Long.MAX_VALUE, open.updatedMs());
    return warnUnless(
            effects.hasRoomFor(new TransactionRecord(transactionalId, largestEnd)), transactionalId)
        && store(transactionalId, open);
  }

  /**
   * Notes that all markers are committed. Losing that only repeats them, so it shares the sync of
   * the next transaction's first record instead of holding it up.
   */
  boolean storeComplete(String transactionalId, Transaction complete) {
    return warnUnless(
        effects.writeLazily(new TransactionRecord(transactionalId, complete)), transactionalId);
  }

  /** Forgets the ids that have no transaction under way and have not changed since a time. */
  void expire(long idleSinceMs) {
    snapshot()
        .forEach(
            (transactionalId, transaction) -> {
              Phase phase = transaction.phase();
              if ((phase == Phase.EMPTY || phase.isComplete())
                  && transaction.updatedMs() <= idleSinceMs) {
                effects.write(List.of(new TransactionRecord(transactionalId, null)));
              }
            });
  }

  private boolean warnUnless(boolean fits, String transactionalId) {
    if (!fits && effects.admits(Demand.UPKEEP)) {
      warnings.warn(
          "The state of transactional id "
              + transactionalId
              + " is too large to store. Raise max.message.bytes of __transaction_state.");
    }
    return fits;
  }
}
