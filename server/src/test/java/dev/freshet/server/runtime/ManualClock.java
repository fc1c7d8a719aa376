package dev.freshet.server.runtime;

import java.util.Comparator;
import java.util.PriorityQueue;

/** A clock that moves only when a test moves it. Timers run on the thread that does so. */
public final class ManualClock implements Clock {
  /** The wall time at which it starts. */
  public static final long START_WALL_MS = 1_700_000_000_000L;

  private final PriorityQueue<Task> tasks =
      new PriorityQueue<>(Comparator.comparingLong(Task::dueMs).thenComparingLong(Task::sequence));
  private long nowMs;
  private long nextSequence;

  private record Task(long dueMs, long sequence, Runnable action) {}

  @Override
  public synchronized long wallMs() {
    return START_WALL_MS + nowMs;
  }

  @Override
  public synchronized long monotonicMs() {
    return nowMs;
  }

  @Override
  public synchronized Timer schedule(long delayMs, Runnable action) {
    long dueMs = nowMs + Math.min(Math.max(delayMs, 0), Long.MAX_VALUE - nowMs);
    var task = new Task(dueMs, nextSequence++, action);
    tasks.add(task);
    return () -> cancel(task);
  }

  /** Lets time pass, running each timer at the moment that it is due. */
  public void advance(long ms) {
    long endMs = monotonicMs() + ms;
    for (Task task; (task = moveToNextTask(endMs)) != null; ) {
      task.action().run();
    }
  }

  /** Lets time pass as it does for a paused process: the timers run only at the end, late. */
  public void jump(long ms) {
    synchronized (this) {
      nowMs += ms;
    }
    advance(0);
  }

  public synchronized int pendingTimers() {
    return tasks.size();
  }

  private synchronized Task moveToNextTask(long endMs) {
    Task next = tasks.isEmpty() || tasks.peek().dueMs() > endMs ? null : tasks.poll();
    nowMs = Math.max(nowMs, next == null ? endMs : next.dueMs());
    return next;
  }

  private synchronized void cancel(Task task) {
    tasks.remove(task);
  }
}
