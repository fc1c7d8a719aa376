package dev.freshet.server.network;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The right of one connection at a time to gather a frame past the memory limit. Without it, frames
 * that each hold part of the memory could wait for one another for ever.
 *
 * <p>It passes in turn to the smallest waiting frame, so that ordinary requests do not queue behind
 * huge ones, and to the oldest, so that none starves. A connection is known by the action that
 * wakes it. The monitor guards the state.
 */
final class Overdraft {
  private final Map<Runnable, Integer> frameBytesByWaiter = new LinkedHashMap<>();
  private @Nullable Runnable holder;
  private boolean oldestIsNext;

  /** Whether the connection has the right now. If not, it is woken when its turn comes. */
  synchronized boolean claim(Runnable wake, int frameBytes) {
    if (holder == null) {
      holder = wake;
    } else if (!isHeldBy(wake)) {
      frameBytesByWaiter.putIfAbsent(wake, frameBytes);
    }
    return isHeldBy(wake);
  }

  synchronized boolean isHeldBy(Runnable wake) {
    return wake.equals(holder);
  }

  /** Gives up the right, or the place in the queue. */
  synchronized void withdraw(Runnable wake) {
    frameBytesByWaiter.remove(wake);
    if (isHeldBy(wake)) {
      holder = frameBytesByWaiter.isEmpty() ? null : takeNext();
      if (holder != null) {
        holder.run();
      }
    }
  }

  private Runnable takeNext() {
    Runnable next =
        oldestIsNext
            ? frameBytesByWaiter.keySet().iterator().next()
            : Collections.min(frameBytesByWaiter.entrySet(), Map.Entry.comparingByValue()).getKey();
    oldestIsNext = !oldestIsNext;
    frameBytesByWaiter.remove(next);
    return next;
  }
}
