package dev.freshet.server.controls;

import dev.freshet.server.controls.RecordAges.Era;
import dev.freshet.server.coordinator.Outlook;
import dev.freshet.server.runtime.Clock;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.protocol.Errors;

/**
 * How far a set of brokers is ahead of real time, and the work of moving it further. Any thread may
 * read the time; one at a time changes it.
 */
final class Timeline {
  private static final Duration MAX_AHEAD = Duration.ofDays(365_000);

  /** Timeouts that fall within this are carried out together, which bounds the number of steps. */
  private static final long MIN_STEP_MS = 1000;

  private final Nodes nodes;
  private final Faults faults;
  private final RecordAges ages = new RecordAges();
  private volatile long aheadMs;

  Timeline(Nodes nodes, Faults faults) {
    this.nodes = nodes;
    this.faults = faults;
  }

  long aheadMs() {
    return aheadMs;
  }

  /** Before any broker runs on it. */
  void resumeAt(long storedAheadMs) {
    aheadMs = storedAheadMs;
  }

  /** Once nothing is left that was stamped with the moved time. */
  void rewind(List<Seat> seats) {
    if (aheadMs != 0) {
      aheadMs = 0;
      store(seats, 0);
    }
  }

  /**
   * Moves the clock from one timeout to the next, so that what follows from each, such as the
   * expiry of an empty group's offsets, counts from the right moment.
   */
  void advance(Duration by, List<Seat> seats) {
    if (by.isNegative() || by.compareTo(MAX_AHEAD.minusMillis(aheadMs)) > 0) {
      throw ControlException.invalid("The clock moves only forward, and by 1,000 years at most.");
    }
    Map<Node, BiPredicate<String, String>> silent = new HashMap<>();
    for (Seat seat : seats) {
      silent.put(seat.host().node(), seat.presence().silentOn(seat.host(), faults));
    }
    long nextDueMs = Patience.retrying(() -> catchUp(silent, 0));
    long endAheadMs = aheadMs + by.toMillis();
    store(seats, endAheadMs);
    ages.retainTopics(
        nodes.image().topics().stream()
            .map(topic -> topic.id().toString())
            .collect(Collectors.toSet()));
    for (Seat seat : seats) {
      ages.endEra(currentEra(seat.host().clock()), seat.host().node().partitions().all());
    }
    for (long leftMs = by.toMillis(); leftMs > 0; ) {
      long stepMs = Math.min(leftMs, Math.max(nextDueMs, MIN_STEP_MS));
      leftMs -= stepMs;
      aheadMs = endAheadMs - leftMs;
      nextDueMs = catchUp(silent, stepMs);
    }
    seats.forEach(seat -> cleanLogs(seat.host()));
  }

  /**
   * Also for time that passes by itself, which a broker's own retention sees without the advances.
   */
  void cleanLogs(Host host) {
    new LogWork(host.node()).catchUp(ages, currentEra(host.clock()));
  }

  private Era currentEra(Clock real) {
    return new Era(aheadMs, real.wallMs() + aheadMs);
  }

  /** Returns the time until the next timeout. */
  private static long catchUp(Map<Node, BiPredicate<String, String>> silent, long skippedMs) {
    long nextDueMs = Long.MAX_VALUE;
    // Transactions come first, as an open one keeps offsets from expiring.
    for (Node node : silent.keySet()) {
      nextDueMs = Math.min(nextDueMs, Patience.retrying(() -> endTransactions(node)));
    }
    for (Map.Entry<Node, BiPredicate<String, String>> each : silent.entrySet()) {
      Node node = each.getKey();
      Outlook groups = Patience.resultOf(node.groups().catchUp(skippedMs, each.getValue()));
      nextDueMs = Math.min(nextDueMs, dueIn(groups, node));
    }
    return nextDueMs;
  }

  private static long endTransactions(Node node) {
    long nextDueMs = dueIn(Patience.resultOf(node.transactions().catchUp()), node);
    if (nextDueMs == 0) {
      throw ControlException.unavailable(
          "Node " + node.id() + " cannot finish aborting a transaction.");
    }
    return nextDueMs;
  }

  private static long dueIn(Outlook outlook, Node node) {
    if (outlook.error() != Errors.NONE) {
      throw ControlException.unavailable(
          "A coordinator on node "
              + node.id()
              + " cannot follow the clock: "
              + outlook.error()
              + ".");
    }
    return outlook.nextDueMs();
  }

  private static void store(List<Seat> seats, long aheadMs) {
    try {
      for (Seat seat : seats) {
        seat.host().storeAheadMs(aheadMs);
      }
    } catch (IOException e) {
      throw new ControlException("Cannot store the time: " + e, e);
    }
  }
}
