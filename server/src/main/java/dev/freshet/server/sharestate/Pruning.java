package dev.freshet.server.sharestate;

import dev.freshet.server.coordinator.Effects;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/**
 * Bounds the log of one {@link StateTable}, whose executor owns it. It notes where the log ends,
 * writes a snapshot of every state, busy or cold, and once those are safe lets the log start at the
 * noted offset.
 */
final class Pruning {
  /** With this many redundant records, and more than states, a log is pruned ahead of its time. */
  static final int MAX_REDUNDANT_RECORDS = 50_000;

  /** A step starts once the one before is safe, so acknowledgements never wait behind many. */
  private static final int SNAPSHOTS_PER_STEP = 1000;

  private final Map<SharePartitionKey, Progress> states;
  private final Effects<StateRecord> effects;
  private long recordCount;
  private boolean running;

  Pruning(Map<SharePartitionKey, Progress> states, Effects<StateRecord> effects) {
    this.states = states;
    this.effects = effects;
  }

  void countRecord() {
    recordCount++;
  }

  boolean isWorthwhile() {
    return !running && recordCount > states.size();
  }

  boolean isOverdue() {
    return !running && recordCount - states.size() > Math.max(MAX_REDUNDANT_RECORDS, states.size());
  }

  /**
   * The supplier notes how far the log is committed, and gives the task that drops those records.
   */
  void start(Supplier<Runnable> cuts) {
    running = true;
    recordCount = 0;
    effects.whenSafe(() -> step(List.copyOf(states.keySet()).iterator(), cuts.get()));
  }

  private void step(Iterator<SharePartitionKey> keys, Runnable cut) {
    for (int count = 0; count < SNAPSHOTS_PER_STEP && keys.hasNext(); count++) {
      Progress state = states.get(keys.next());
      if (state != null && !effects.write(List.of(state.nextSnapshot(effects.wallMs())))) {
        running = false;
        LoggerFactory.getLogger(Pruning.class)
            .warn(
                "A share state is too large for a snapshot. Raise max.message.bytes of __share_group_state.");
        return;
      }
    }
    effects.whenSafe(keys.hasNext() ? () -> step(keys, cut) : () -> finish(cut));
  }

  private void finish(Runnable cut) {
    running = false;
    cut.run();
  }
}
