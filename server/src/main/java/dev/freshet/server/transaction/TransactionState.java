package dev.freshet.server.transaction;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.coordinator.Demand;
import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.coordinator.Outlook;
import dev.freshet.server.coordinator.Reply;
import dev.freshet.server.coordinator.StateMachine;
import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.partition.Producer;
import dev.freshet.server.partition.TransactionGate.Claim;
import dev.freshet.server.partition.TransactionGate.Verdict;
import dev.freshet.server.runtime.Clock;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rules of transactions, for one partition of {@code __transaction_state}, whose executor owns
 * it. An operation that has to wait, for markers or for a producer id, starts over afterwards.
 */
final class TransactionState implements StateMachine<TransactionRecord> {
  private static final Logger LOG = LoggerFactory.getLogger(TransactionState.class);
  private static final long ABORT_RETRY_MS = 1000;

  private final Effects<TransactionRecord> effects;
  private final Ledger ledger;
  private final Completions completions;
  private final SpareProducerId producerIds;

  /** One for each open transaction. */
  private final Map<String, Clock.Timer> timeouts = new HashMap<>();

  TransactionState(Effects<TransactionRecord> effects, Services services) {
    this.effects = effects;
    ledger = new Ledger(effects, services.warnings());
    completions = new Completions(ledger, effects, services);
    producerIds = new SpareProducerId(services.producerIds(), effects);
  }

  @Override
  public void apply(TransactionRecord record) {
    ledger.apply(record);
  }

  @Override
  public void onLoaded() {
    ledger
        .snapshot()
        .forEach(
            (id, transaction) -> {
              if (transaction.phase().isPrepared()) {
                completions.finish(id, transaction, () -> {});
              } else if (transaction.phase() == Phase.ONGOING) {

                abortAfter(timeLeftMs(transaction), id, transaction);
              }
            });
  }

  /**
   * Gives an id to a producer, which fences the one before and aborts what that left open.
   *
   * @param claimed who the producer was, if it only wants a new epoch
   */
  void init(String id, int timeoutMs, @Nullable Producer claimed, Reply<Grant> reply) {
    Runnable again = () -> init(id, timeoutMs, claimed, reply);
    Consumer<Errors> refuse = error -> reply.send(Grant.failed(error));
    BiConsumer<Producer, Long> grant =
        (producer, previousId) -> {
          var next =
              Transaction.empty(producer, previousId, timeoutMs, claimed != null, effects.wallMs());
          reply.send(
              ledger.store(id, next)
                  ? Grant.of(producer)
                  : Grant.failed(Errors.UNKNOWN_SERVER_ERROR));
        };
    Transaction current = ledger.get(id);
    if (current == null && !effects.admits(Demand.NEW_ID)) {
      refuse.accept(Errors.POLICY_VIOLATION);
    } else if (current == null) {
      withNewId(
          fresh -> grant.accept(new Producer(fresh, (short) 0), Transaction.NONE), again, refuse);
    } else if (current.phase().isPrepared()) {
      awaitEnd(id, again, refuse);
    } else if (claimed != null && !claimed.equals(current.producer())) {
      if (current.wasRenewedFor(claimed) || current.wasEndedFor(claimed)) {
        grant.accept(current.producer(), current.previousProducerId());
      } else {
        refuse.accept(Errors.PRODUCER_FENCED);
      }
    } else if (current.phase() == Phase.ONGOING) {
      decide(id, current, Ending.FORCED_ABORT, decided -> again.run(), again, refuse);
    } else if (current.isExhausted()) {
      withNewId(
          fresh -> grant.accept(new Producer(fresh, (short) 0), current.producer().id()),
          again,
          refuse);
    } else {
      grant.accept(current.nextEpoch(), current.previousProducerId());
    }
  }

  /** Adds partitions to a producer's transaction, or verifies that they are in it. */
  void admit(Claim claim, Reply<Verdict> reply) {
    String id = claim.transactionalId();
    Consumer<Errors> answer = error -> reply.send(Verdict.of(error));
    Transaction current = ledger.get(id);
    if (current == null) {
      answer.accept(Errors.INVALID_PRODUCER_ID_MAPPING);
    } else if (current.phase().isPrepared()) {
      awaitEnd(id, () -> admit(claim, reply), answer);
    } else if (!claim.producer().equals(current.producer())) {
      answer.accept(current.check(claim.producer()));
    } else if (claim.add()) {
      answer.accept(add(claim, current));
    } else {
      Set<PartitionRef> outside = new HashSet<>(claim.partitions());
      outside.removeIf(current.partitions()::contains);
      reply.send(new Verdict(Errors.NONE, outside));
    }
  }

  /** Commits or aborts, and answers once the markers are written or have had their time. */
  void end(String id, Producer claimed, Ending ending, Reply<Grant> reply) {
    Runnable again = () -> end(id, claimed, ending, reply);
    Consumer<Errors> refuse = error -> reply.send(Grant.failed(error));
    Transaction current = ledger.get(id);
    if (current == null) {
      refuse.accept(Errors.INVALID_PRODUCER_ID_MAPPING);
    } else if (current.phase().isPrepared()) {
      awaitEnd(id, again, refuse);
    } else if (ending.repeatsEndOf(current, claimed)) {
      boolean same = ending.commit() == (current.phase() == Phase.COMPLETE_COMMIT);
      reply.send(same ? Grant.of(current.producer()) : Grant.failed(Errors.INVALID_TXN_STATE));
    } else if (!claimed.equals(current.producer())) {
      refuse.accept(current.check(claimed));
    } else if (current.phase() != Phase.ONGOING && !ending.needsNoTransaction()) {
      refuse.accept(Errors.INVALID_TXN_STATE);
    } else {
      Consumer<Transaction> answerSoon =
          decided -> {
            Runnable answer = () -> reply.sendNow(Grant.of(decided.successor()));
            completions.await(id, answer, answer);
          };
      decide(id, current, ending, answerSoon, again, refuse);
    }
  }

  Found describe(String id) {
    Transaction current = ledger.get(id);
    return current == null
        ? Found.failed(Errors.TRANSACTIONAL_ID_NOT_FOUND)
        : new Found(Errors.NONE, Map.of(id, completions.shown(id, current)));
  }

  Found list() {
    return new Found(Errors.NONE, ledger.snapshot());
  }

  void expire(long idleMs) {
    ledger.expire(effects.wallMs() - idleMs);
  }

  /** Times the open transactions anew by the wall clock, and gives {@link Outlook#nextDueMs}. */
  long catchUp() {
    long nextDueMs = Long.MAX_VALUE;
    for (Map.Entry<String, Transaction> each : ledger.snapshot().entrySet()) {
      Transaction transaction = each.getValue();
      if (transaction.phase() == Phase.PREPARE_ABORT) {
        nextDueMs = 0;
      } else if (transaction.phase() == Phase.ONGOING) {

        long leftMs = timeLeftMs(transaction);
        nextDueMs = Math.min(nextDueMs, leftMs);
        requireNonNull(timeouts.get(each.getKey())).cancel();
        abortAfter(leftMs, each.getKey(), transaction);
        if (leftMs == 0) {
          timeOut(each.getKey(), transaction);
        }
      }
    }
    return nextDueMs;
  }

  private Errors add(Claim claim, Transaction current) {
    boolean open = current.phase() == Phase.ONGOING;
    if (open && current.partitions().containsAll(claim.partitions())) {
      return Errors.NONE;
    }
    Transaction next =
        current.including(claim.partitions(), claim.transactionV2(), effects.wallMs());
    if (!ledger.storeOpen(claim.transactionalId(), next)) {
      return effects.admits(Demand.UPKEEP) ? Errors.UNKNOWN_SERVER_ERROR : Errors.POLICY_VIOLATION;
    }
    if (!open) {
      abortAfter(next.timeoutMs(), claim.transactionalId(), next);
    }
    return Errors.NONE;
  }

  /** Stores an outcome, and sees it through. Exactly one of the three callbacks runs. */
  private void decide(
      String id,
      Transaction current,
      Ending ending,
      Consumer<Transaction> onDecided,
      Runnable again,
      Consumer<Errors> refuse) {
    LongConsumer store =
        nextProducerId -> {
          Transaction prepared =
              current.prepared(
                  ending.commit(), ending.newEpoch(), nextProducerId, effects.wallMs());
          if (!ledger.store(id, prepared)) {
            refuse.accept(Errors.UNKNOWN_SERVER_ERROR);
            return;
          }
          Clock.Timer timeout = timeouts.remove(id);
          if (timeout != null) {
            timeout.cancel();
          }
          completions.finish(id, prepared, () -> onDecided.accept(prepared));
        };
    if (ending.newEpoch() && current.isExhausted()) {
      withNewId(store, again, refuse);
    } else {
      store.accept(Transaction.NONE);
    }
  }

  private long timeLeftMs(Transaction open) {
    long ageMs = Math.max(0, effects.wallMs() - open.startedMs());
    return Math.max(0, open.timeoutMs() - ageMs);
  }

  private void abortAfter(long delayMs, String id, Transaction open) {
    timeouts.put(id, effects.schedule(delayMs, () -> timeOut(id, open)));
  }

  private void timeOut(String id, Transaction open) {
    Transaction current = ledger.get(id);
    if (current == null || !current.isStill(open)) {
      return; // It ended while this waited for a producer id.
    }
    decide(
        id,
        current,
        Ending.FORCED_ABORT,
        decided ->
            LOG.info(
                "Aborted the transaction of {}, which was open for longer than its transaction.timeout.ms of {}",
                ConfigException.printable(id),
                open.timeoutMs()),
        () -> timeOut(id, open),
        error -> effects.schedule(ABORT_RETRY_MS, () -> timeOut(id, open)));
  }

  private void awaitEnd(String id, Runnable again, Consumer<Errors> refuse) {
    completions.await(id, again, () -> refuse.accept(Errors.CONCURRENT_TRANSACTIONS));
  }

  private void withNewId(LongConsumer use, Runnable again, Consumer<Errors> refuse) {
    producerIds.take(use, again, () -> refuse.accept(Errors.COORDINATOR_LOAD_IN_PROGRESS));
  }
}
