package dev.freshet.server.share;

import static dev.freshet.server.sharestate.DeliveryState.ACKNOWLEDGED;
import static dev.freshet.server.sharestate.DeliveryState.ARCHIVED;
import static dev.freshet.server.sharestate.DeliveryState.ARCHIVING;
import static dev.freshet.server.sharestate.DeliveryState.AVAILABLE;

import dev.freshet.server.sharestate.DeliveryState;
import dev.freshet.server.sharestate.StateBatch;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The records that a share group has in flight in one partition. It does no I/O and reads no clock:
 * its owner tells it the time, and stores {@link #takeChanges} with the start offset.
 */
final class Window {
  static final long NEVER = Long.MAX_VALUE;

  private final Runs runs;

  /** No lock ends before this. */
  private long nextExpiryMs = NEVER;

  /** Takes up a stored state, in which nobody holds anything. */
  Window(long startOffset, List<StateBatch> stored) {
    runs = new Runs(startOffset);
    for (StateBatch batch : stored) {
      if (batch.firstOffset() > runs.endOffset()) {
        runs.extendTo(batch.firstOffset() - 1);
      }
      Run run = runs.extendTo(batch.lastOffset());
      run.deliveryCount = batch.deliveryCount();
      run.company = (int) Math.min(run.size(), Integer.MAX_VALUE);
      runs.set(run, batch.state() == DeliveryState.ACQUIRED ? AVAILABLE : batch.state());
    }
    runs.advance(startOffset);
  }

  long startOffset() {
    return runs.startOffset();
  }

  /** How many offsets above the start are done with. */
  int doneCount() {
    return (int) Math.min(runs.done(), Integer.MAX_VALUE);
  }

  long lockedCount() {
    return runs.acquired();
  }

  long mostRuns() {
    return runs.mostRuns();
  }

  long nextExpiryMs() {
    return runs.acquired() == 0 ? NEVER : nextExpiryMs;
  }

  List<StateBatch> takeChanges() {
    runs.join();
    return runs.takeChanges();
  }

  /** All that a store would know if it had missed no change. */
  List<StateBatch> snapshot() {
    List<StateBatch> all = new ArrayList<>();
    for (Run run : runs.all()) {
      int endedDeliveries = run.deliveryCount - (run.isAcquired() ? 1 : 0);
      if (run.isDone() || endedDeliveries > 0) {
        DeliveryState state = run.isAcquired() ? AVAILABLE : run.state;
        all.add(new StateBatch(run.firstOffset, run.lastOffset, state, endedDeliveries));
      }
    }
    return all;
  }

  /** Forgets the records that the log no longer has, whoever holds them. */
  void followLogStart(long logStartOffset) {
    runs.advance(logStartOffset);
  }

  /** Where the next records to be acquired lie, should the log have them; null if none may be. */
  @Nullable Stretch next(int maxRecords, DeliveryRules rules) {
    long firstOffset = runs.endOffset();
    long lastOffset = -1;
    long missing = maxRecords;
    if (runs.available() > 0) {
      for (Run run : runs.all()) {
        if (run.isAvailable() && missing > 0) {
          firstOffset = Math.min(firstOffset, run.firstOffset);
          lastOffset = run.firstOffset + Math.min(run.size(), missing) - 1;
          missing -= run.size();
        }
      }
    }
    long room = rules.maxLocks() - (runs.endOffset() - runs.startOffset());
    if (missing > 0 && room > 0) {
      // An offset can be reset to any number, and the sum must not wrap.
      long fresh = Math.min(Math.min(missing, room), Long.MAX_VALUE - runs.endOffset());
      lastOffset = runs.endOffset() + fresh - 1;
    }
    return lastOffset < firstOffset ? null : new Stretch(firstOffset, lastOffset);
  }

  /**
   * Locks available records for a member, and archives the offsets that have nothing to deliver.
   *
   * @param fromOffset the start of a stretch that {@link #next} has given, however long ago
   * @param batches all that the log has from there up to the last of them
   */
  List<Acquired> acquire(
      Holder holder,
      long fromOffset,
      List<LogBatch> batches,
      Demand demand,
      DeliveryRules rules,
      long nowMs) {
    var acquisition = new Acquisition(runs, demand, rules);
    long nextOffset = fromOffset;
    for (LogBatch batch : batches) {
      skip(nextOffset, batch.deliverable() ? batch.firstOffset() - 1 : batch.lastOffset());
      nextOffset = batch.lastOffset() + 1;
      if (batch.deliverable() && !acquisition.take(batch)) {
        break;
      }
    }
    return acquisition.lockFor(holder, lockEnd(rules, nowMs));
  }

  private void skip(long firstOffset, long lastOffset) {
    if (firstOffset > lastOffset) {
      return;
    }
    if (lastOffset >= runs.endOffset()) {
      runs.extendTo(lastOffset);
    }
    for (Run run : runs.within(firstOffset, lastOffset)) {
      if (run.isAvailable()) {
        runs.settle(run, ARCHIVED);
      }
    }
    runs.advance(0);
  }

  /** Carries out all of a member's acknowledgements, or none. Offsets below the start need none. */
  Verdict acknowledge(Holder holder, List<Acknowledgement> all, DeliveryRules rules, long nowMs) {
    for (Acknowledgement each : all) {
      Verdict verdict = judge(holder, each, rules);
      if (verdict.error() != Errors.NONE) {
        runs.join(); // Judging has cut runs, and refusals alone must not pile those up.
        return verdict;
      }
    }
    for (Acknowledgement each : all) {
      for (Run run : runs.within(each.firstOffset(), each.lastOffset())) {
        switch (each.type()) {
          case ACCEPT -> runs.settle(run, ACKNOWLEDGED);
          case GAP -> runs.settle(run, ARCHIVED);
          case REJECT -> giveUp(run, true, rules);
          case RELEASE -> release(run, rules);
          case RENEW -> run.lockEndMs = lockEnd(rules, nowMs);
        }
      }
    }
    runs.advance(0);
    return Verdict.DONE;
  }

  private Verdict judge(Holder holder, Acknowledgement each, DeliveryRules rules) {
    if (each.lastOffset() >= runs.endOffset()) {
      long offset = Math.max(each.firstOffset(), runs.endOffset());
      return runs.startOffset() == runs.endOffset()
          ? Verdict.notHeld(offset)
          : new Verdict(Errors.INVALID_REQUEST, "Offset " + offset + " has not been delivered.");
    }
    for (Run run : runs.within(each.firstOffset(), each.lastOffset())) {
      if (!holder.equals(run.holder)) {
        return Verdict.notHeld(run.firstOffset);
      }
    }
    return each.type() == Acknowledgement.Type.RENEW && !rules.mayRenew()
        ? new Verdict(
            Errors.INVALID_RECORD_STATE,
            "The group's share.renew.acknowledge.enable forbids renewing a lock.")
        : Verdict.DONE;
  }

  /**
   * Starts the locks anew as their records leave; false, changing nothing, if any has been lost.
   */
  boolean handOver(Holder holder, List<Acquired> ranges, DeliveryRules rules, long nowMs) {
    List<Run> held = stillHeld(holder, ranges);
    if (held.stream().mapToLong(Run::size).sum()
        < ranges.stream().mapToLong(Acquired::size).sum()) {
      return false;
    }
    long lockEndMs = lockEnd(rules, nowMs);
    for (Run run : held) {
      run.lockEndMs = lockEndMs;
      run.handedOver = true;
    }
    return true;
  }

  /** Undoes an acquisition whose records never left, so that it does not count as a delivery. */
  void takeBack(Holder holder, List<Acquired> ranges) {
    for (Run run : stillHeld(holder, ranges)) {
      run.deliveryCount--;
      runs.set(run, AVAILABLE);
    }
  }

  private List<Run> stillHeld(Holder holder, List<Acquired> ranges) {
    List<Run> held = new ArrayList<>();
    for (Acquired range : ranges) {
      for (Run run : runs.within(range.firstOffset(), range.lastOffset())) {
        if (holder.equals(run.holder)
            && !run.handedOver
            && run.deliveryCount == range.deliveryCount()) {
          held.add(run);
        }
      }
    }
    return held;
  }

  /** Releases all that a member holds. */
  void releaseAll(Holder holder, DeliveryRules rules) {
    for (Run run : runs.all()) {
      if (holder.equals(run.holder)) {
        release(run, rules);
      }
    }
    runs.advance(0);
  }

  /** Releases the records whose locks have ended, and returns how many they are. */
  long expire(DeliveryRules rules, long nowMs) {
    if (nowMs < nextExpiryMs) {
      return 0;
    }
    long lockedBefore = runs.acquired();
    nextExpiryMs = NEVER;
    for (Run run : runs.all()) {
      if (run.isAcquired() && run.lockEndMs <= nowMs) {
        release(run, rules);
      } else if (run.isAcquired()) {
        nextExpiryMs = Math.min(nextExpiryMs, run.lockEndMs);
      }
    }
    runs.advance(0);
    return lockedBefore - runs.acquired();
  }

  /** Records that never left have not used up a delivery, least of all their last. */
  private void release(Run run, DeliveryRules rules) {
    if (!run.handedOver) {
      run.deliveryCount--;
      runs.settle(run, AVAILABLE);
    } else if (run.deliveryCount >= rules.deliveryLimit()) {
      giveUp(run, false, rules);
    } else {
      runs.settle(run, AVAILABLE);
    }
  }

  private void giveUp(Run run, boolean rejected, DeliveryRules rules) {
    run.rejected = rejected;
    runs.settle(run, rules.deadLetterTopic().isEmpty() ? ARCHIVED : ARCHIVING);
  }

  boolean hasDeadLetters() {
    return runs.archiving() > 0;
  }

  /** The first of the records that hold the start back until they are given to {@link #archive}. */
  List<DeadLetter> deadLetters(int maxCount, DeliveryRules rules) {
    List<DeadLetter> letters = new ArrayList<>();
    for (Run run : runs.all()) {
      // The cause is not stored, so after a restart the count must tell.
      boolean rejected = run.rejected || run.deliveryCount < rules.deliveryLimit();
      long count = run.isArchiving() ? Math.min(run.size(), maxCount - letters.size()) : 0;
      for (int index = 0; index < count; index++) {
        letters.add(new DeadLetter(run.firstOffset + index, run.deliveryCount, rejected));
      }
    }
    return letters;
  }

  void archive(List<DeadLetter> letters) {
    for (DeadLetter letter : letters) {
      runs.within(letter.offset(), letter.offset()).forEach(run -> runs.settle(run, ARCHIVED));
    }
    runs.advance(0);
  }

  private long lockEnd(DeliveryRules rules, long nowMs) {
    long endMs = nowMs + rules.lockMs();
    nextExpiryMs = Math.min(nextExpiryMs, endMs);
    return endMs;
  }
}
