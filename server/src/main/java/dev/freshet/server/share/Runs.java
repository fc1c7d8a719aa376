package dev.freshet.server.share;

import dev.freshet.server.sharestate.DeliveryState;
import dev.freshet.server.sharestate.StateBatch;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.TreeMap;

/**
 * The runs that cover, without a gap, a share partition's offsets from its start up to the first
 * that has not been looked at. It notes what the store has yet to be told.
 */
final class Runs {
  private static final int FEW = 16;

  private final TreeMap<Long, Run> byFirstOffset = new TreeMap<>();
  private List<StateBatch> changes = new ArrayList<>();
  private long startOffset;
  private long endOffset;
  private long available;
  private long acquired;
  private long archiving;
  private int countWhenJoined;

  Runs(long startOffset) {
    this.startOffset = startOffset;
    endOffset = startOffset;
  }

  long startOffset() {
    return startOffset;
  }

  /** The offset after the last run. */
  long endOffset() {
    return endOffset;
  }

  long available() {
    return available;
  }

  long acquired() {
    return acquired;
  }

  long archiving() {
    return archiving;
  }

  long done() {
    return endOffset - startOffset - available - acquired - archiving;
  }

  /** The most runs that settling its records one by one could leave. */
  long mostRuns() {
    return Math.min(
        endOffset - startOffset, byFirstOffset.size() + available + acquired + archiving);
  }

  Collection<Run> all() {
    return byFirstOffset.values();
  }

  /** The runs from one offset to another, cut to fit. Offsets that no run covers are left out. */
  List<Run> within(long firstOffset, long lastOffset) {
    if (firstOffset >= endOffset || lastOffset < startOffset) {
      return List.of();
    }
    cutAt(firstOffset);
    cutAt(Math.min(lastOffset, endOffset) + 1);
    return new ArrayList<>(byFirstOffset.subMap(firstOffset, true, lastOffset, true).values());
  }

  /** Has a run begin at an offset, if one covers it. */
  void cutAt(long offset) {
    if (offset > startOffset && offset < endOffset) {
      Run run = byFirstOffset.floorEntry(offset).getValue();
      if (run.firstOffset < offset) {
        byFirstOffset.put(offset, run.cutAt(offset));
      }
    }
  }

  /** Adds a run of available offsets that were never delivered. */
  Run extendTo(long lastOffset) {
    Run run = new Run(endOffset, lastOffset);
    byFirstOffset.put(endOffset, run);
    endOffset = lastOffset + 1;
    count(run, 1);
    return run;
  }

  /** A change that the store need not learn of. */
  void set(Run run, DeliveryState state) {
    count(run, -1);
    run.state = state;
    run.holder = null;
    count(run, 1);
  }

  /** A change that is to be stored. */
  void settle(Run run, DeliveryState state) {
    set(run, state);
    long firstOffset = run.firstOffset;
    StateBatch last = changes.isEmpty() ? null : changes.get(changes.size() - 1);
    if (last != null
        && last.lastOffset() + 1 == firstOffset
        && last.state() == state
        && last.deliveryCount() == run.deliveryCount) {
      firstOffset = changes.remove(changes.size() - 1).firstOffset();
    }
    changes.add(new StateBatch(firstOffset, run.lastOffset, state, run.deliveryCount));
  }

  /** Moves the start to an offset, unless it is beyond that, and on past all that is done. */
  void advance(long atLeastOffset) {
    cutAt(atLeastOffset);
    for (var runs = all().iterator(); runs.hasNext(); runs.remove()) {
      Run run = runs.next();
      if (run.lastOffset >= atLeastOffset && !run.isDone()) {
        break;
      }
      count(run, -1);
      startOffset = run.lastOffset + 1;
    }
    startOffset = Math.max(startOffset, atLeastOffset);
    endOffset = Math.max(endOffset, startOffset);
  }

  /**
   * Joins neighbours that are alike, whenever the runs have doubled, so at a constant cost each.
   */
  void join() {
    countWhenJoined = Math.min(countWhenJoined, byFirstOffset.size());
    if (byFirstOffset.size() < 2 * countWhenJoined + FEW) {
      return;
    }
    Run before = null;
    for (var runs = all().iterator(); runs.hasNext(); ) {
      Run run = runs.next();
      if (before != null && before.isLike(run)) {
        before.lastOffset = run.lastOffset;
        runs.remove();
      } else {
        before = run;
      }
    }
    countWhenJoined = byFirstOffset.size();
  }

  /** What was settled since the last call, as far as the start has not passed it. */
  List<StateBatch> takeChanges() {
    if (changes.isEmpty()) {
      return List.of();
    }
    List<StateBatch> taken = changes;
    changes = new ArrayList<>();
    taken.removeIf(batch -> batch.lastOffset() < startOffset);
    return taken;
  }

  private void count(Run run, int sign) {
    available += run.isAvailable() ? sign * run.size() : 0;
    archiving += run.isArchiving() ? sign * run.size() : 0;
    acquired += run.isAcquired() ? sign * run.size() : 0;
  }
}
