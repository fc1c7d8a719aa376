package dev.freshet.server.share;

import dev.freshet.server.sharestate.DeliveryState;
import java.util.ArrayList;
import java.util.List;

/**
 * Takes records for one member, batch by batch.
 *
 * <p>A record that keeps coming back may be what makes its workers fail. So that it does not take
 * its neighbours to the limit with it, it travels in half as much company with each delivery past
 * half the limit, and alone on its last.
 */
final class Acquisition {
  /** How far the rest of one batch may take a window past its limit. It bounds the memory. */
  static final int MAX_OVERSHOOT = 20_000;

  private final Runs runs;
  private final Demand demand;
  private final DeliveryRules rules;
  private final List<Run> taken = new ArrayList<>();
  private long takenOffsets;
  private long ceiling;

  /** The delivery count of the suspect records that it has taken, or zero. */
  private int suspectCount;

  Acquisition(Runs runs, Demand demand, DeliveryRules rules) {
    this.runs = runs;
    this.demand = demand;
    this.rules = rules;
    ceiling = demand.exact() ? demand.maxRecords() : Integer.MAX_VALUE;
  }

  /** Takes what it may of a batch that leaves no gap after the runs; false if it must stop. */
  boolean take(LogBatch batch) {
    if (takenOffsets >= demand.maxRecords()) {
      return false;
    }
    for (Run run : runs.within(batch.firstOffset(), batch.lastOffset())) {
      if (run.isAvailable() && !take(run)) {
        return false;
      }
    }
    if (batch.lastOffset() < runs.endOffset()) {
      return true;
    }
    long room = rules.maxLocks() - (runs.endOffset() - runs.startOffset());
    long most = Math.min(ceiling - takenOffsets, demand.exact() ? room : room + MAX_OVERSHOOT);
    if (room <= 0 || most == 0 || suspectCount > 0) {
      return false;
    }
    take(runs.extendTo(Math.min(batch.lastOffset(), runs.endOffset() + most - 1)));
    return batch.lastOffset() < runs.endOffset();
  }

  private boolean take(Run run) {
    int limit = rules.deliveryLimit();
    int halvings = run.deliveryCount - Math.max(2, (limit + 1) / 2) + 1;
    if (taken.isEmpty() && halvings > 0) {
      suspectCount = run.deliveryCount;
      int company = run.deliveryCount >= limit - 1 ? 1 : run.company >> halvings;
      ceiling = Math.min(ceiling, Math.max(1, company));
    }
    boolean mixes = (halvings > 0 || suspectCount > 0) && run.deliveryCount != suspectCount;
    long wholeSize = run.size();
    long size = Math.min(wholeSize, ceiling - takenOffsets);
    if (mixes || size == 0) {
      return false;
    }
    runs.cutAt(run.firstOffset + size);
    runs.set(run, DeliveryState.ACQUIRED);
    taken.add(run);
    takenOffsets += size;
    return size == wholeSize;
  }

  /** Gives a member all that was taken. */
  List<Acquired> lockFor(Holder holder, long lockEndMs) {
    List<Acquired> ranges = new ArrayList<>();
    for (Run run : taken) {
      run.holder = holder;
      run.handedOver = false;
      run.lockEndMs = lockEndMs;
      if (run.deliveryCount++ == 0) {
        run.company = (int) takenOffsets;
      }
      long firstOffset = run.firstOffset;
      Acquired last = ranges.isEmpty() ? null : ranges.get(ranges.size() - 1);
      if (last != null
          && last.lastOffset() + 1 == firstOffset
          && last.deliveryCount() == run.deliveryCount
          && (demand.exact() || last.size() < demand.rangeSize())) {
        firstOffset = ranges.remove(ranges.size() - 1).firstOffset();
      }
      ranges.add(new Acquired(firstOffset, run.lastOffset, run.deliveryCount));
    }
    return ranges;
  }
}
