package dev.freshet.server.coordinator;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.runtime.Clock;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Timers on a clock that stands still while the broker is stalled, so that no client is timed out
 * for the broker's own delay. Owned by a shard's executor.
 *
 * <p>Session time moves in short steps. A step ends only once a probe has passed through all that
 * could hold up a heartbeat or its answer, and however long that took, the step counts as planned.
 * So a paused process, a blocked thread and a hanging sync each cost a session one step at most.
 */
final class SessionTimers {
  private static final long MAX_STEP_MS = 500;

  private final Clock clock;
  private final Executor probe;
  private final NavigableSet<Entry> entries = new TreeSet<>();
  private long nextSequence;
  private long stalledMs;
  private long stepEndMs = Long.MAX_VALUE;
  private long step;
  private Clock.@Nullable Timer alarm;

  /** The probe runs a task on the owning executor, once the broker has caught up with its work. */
  SessionTimers(Clock clock, Executor probe) {
    this.clock = clock;
    this.probe = probe;
  }

  long nowMs() {
    return Math.min(clock.monotonicMs() - stalledMs, stepEndMs);
  }

  Clock.Timer schedule(long delayMs, Runnable task) {
    var entry = new Entry(nowMs() + Math.max(delayMs, 0), nextSequence++, task);
    entries.add(entry);
    if (entry.dueMs < stepEndMs) {
      planStep();
    }
    return () -> entries.remove(entry);
  }

  void cancelAll() {
    entries.clear();
    planStep();
  }

  private void planStep() {
    long planned = ++step;
    if (alarm != null) {
      alarm.cancel();
    }
    if (entries.isEmpty()) {
      stepEndMs = Long.MAX_VALUE;
      return;
    }
    long nowMs = nowMs();
    stepEndMs = Math.max(nowMs, Math.min(entries.first().dueMs, nowMs + MAX_STEP_MS));
    alarm = clock.schedule(stepEndMs - nowMs, () -> probe.execute(() -> endStep(planned)));
  }

  private void endStep(long planned) {
    if (planned != step) {
      return;
    }
    while (!entries.isEmpty() && entries.first().dueMs <= stepEndMs) {
      requireNonNull(entries.pollFirst()).task.run();
    }
    stalledMs = clock.monotonicMs() - stepEndMs;
    stepEndMs = Long.MAX_VALUE;
    planStep();
  }

  private record Entry(long dueMs, long sequence, Runnable task) implements Comparable<Entry> {
    @Override
    public int compareTo(Entry other) {
      return dueMs != other.dueMs
          ? Long.compare(dueMs, other.dueMs)
          : Long.compare(sequence, other.sequence);
    }
  }
}
