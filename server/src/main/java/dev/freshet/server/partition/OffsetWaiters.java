package dev.freshet.server.partition;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;

/**
 * Those who wait for one of a partition's marks to reach an offset. The monitor guards them; they
 * are answered outside it.
 */
final class OffsetWaiters {
  private static final class Waiter implements Comparable<Waiter> {
    private final long offset;
    private final CompletableFuture<Errors> outcome = new CompletableFuture<>();
    private long patienceMs;
    private boolean timed;

    Waiter(long offset, long patienceMs) {
      this.offset = offset;
      this.patienceMs = patienceMs;
    }

    @Override
    public int compareTo(Waiter other) {
      return Long.compare(offset, other.offset);
    }
  }

  private final Queue<Waiter> waiters = new PriorityQueue<>(1);
  private volatile long reached;
  private Errors refusal = Errors.NONE;
  private boolean ended;

  OffsetWaiters(long reached) {
    this.reached = reached;
  }

  /** Completes with NONE once the mark has reached the offset, or with why it will not. */
  CompletableFuture<Errors> await(long offset, long timeoutMs) {
    if (reached < offset) {
      synchronized (this) {
        if (reached < offset) {
          if (refusal != Errors.NONE) {
            return completedFuture(refusal);
          }
          var waiter = new Waiter(offset, timeoutMs);
          waiters.add(waiter);
          return waiter.outcome;
        }
      }
    }
    return completedFuture(Errors.NONE);
  }

  void advanceTo(long offset) {
    List<Waiter> done;
    synchronized (this) {
      reached = Math.max(reached, offset);
      if (waiters.isEmpty()) {
        return;
      }
      done = new ArrayList<>();
      while (!waiters.isEmpty() && waiters.element().offset <= offset) {
        done.add(waiters.remove());
      }
    }
    answer(done, Errors.NONE);
  }

  /** Counts time against the timeouts. Nobody pays for time that passed before they came. */
  void elapse(long elapsedMs) {
    List<Waiter> late = new ArrayList<>(0);
    synchronized (this) {
      if (waiters.isEmpty()) {
        return;
      }
      for (Waiter waiter : waiters) {
        waiter.patienceMs -= waiter.timed ? elapsedMs : 0;
        waiter.timed = true;
        if (waiter.patienceMs < 0) {
          late.add(waiter);
        }
      }
      waiters.removeIf(waiter -> waiter.patienceMs < 0);
    }
    answer(late, Errors.REQUEST_TIMED_OUT);
  }

  /** Turns away all who wait and all who come, until it is called with NONE. */
  void refuse(Errors error) {
    refuse(error, false);
  }

  /** The mark will never move again. */
  void end(Errors error) {
    refuse(error, true);
  }

  private void refuse(Errors error, boolean forGood) {
    List<Waiter> refused;
    synchronized (this) {
      if (ended) {
        return;
      }
      ended = forGood;
      refusal = error;
      if (error == Errors.NONE) {
        return;
      }
      refused = new ArrayList<>(waiters);
      waiters.clear();
    }
    answer(refused, error);
  }

  private static void answer(List<Waiter> waiting, Errors outcome) {
    for (Waiter waiter : waiting) {
      waiter.outcome.complete(outcome);
    }
  }
}
