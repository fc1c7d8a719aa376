package dev.freshet.server.controls;

import dev.freshet.server.api.sharefetch.Desk;
import dev.freshet.server.controls.RecordAges.Era;
import dev.freshet.server.coordinator.Outlook;
import dev.freshet.server.runtime.Clock;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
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
  private final Presence presence;
  private final Faults faults;
  private final RecordAges ages = new RecordAges();
  private volatile long aheadMs;

  Timeline(Nodes nodes, Presence presence, Faults faults) {
    this.presence = presence;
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
  void rewind(List<Host> hosts) {
    if (aheadMs != 0) {
      aheadMs = 0;
      store(hosts, 0);
    }
  }

  /**
   * Moves the clock from one timeout to the next, so that what follows from each, such as the
   * expiry of an empty group's offsets, counts from the right moment.
   */
  void advance(Duration by, List<Host> hosts) {
    if (by.isNegative() || by.compareTo(MAX_AHEAD.minusMillis(aheadMs)) > 0) {
      throw ControlException.invalid("The clock moves only forward, and by 1,000 years at most.");
    }
    BiPredicate<String, String> silent = presence.silentOn(hosts, faults);
    long nextDueMs = Patience.retrying(() -> catchUp(silent, 0));
    long endAheadMs = aheadMs + by.toMillis();
    store(hosts, endAheadMs);
    ages.retainTopics(
        nodes.image().topics().stream()
            .map(topic -> topic.id().toString())
            .collect(Collectors.toSet()));
    for (Host host : hosts) {
      ages.endEra(currentEra(host.clock()), host.node().partitions().all());
    }
    for (long leftMs = by.toMillis(); leftMs > 0; ) {
      long stepMs = Math.min(leftMs, Math.max(nextDueMs, MIN_STEP_MS));
      leftMs -= stepMs;
      aheadMs = endAheadMs - leftMs;
      nextDueMs = catchUp(silent, stepMs);
    }
    for (Node node : nodes.live()) {
      Desk desk = node.shareDesk().get();
      if (desk != null) {
        Patience.resultOf(desk.shares().catchUp());
      }
    }
    hosts.forEach(this::cleanLogs);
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
  private long catchUp(BiPredicate<String, String> silent, long skippedMs) {
    long nextDueMs = Long.MAX_VALUE;
    // Transactions come first, as an open one keeps offsets from expiring.
    for (Node node : nodes.live()) {
      nextDueMs = Math.min(nextDueMs, Patience.retrying(() -> endTransactions(node)));
    }
    for (Node node : nodes.live()) {
      Outlook groups = Patience.resultOf(node.groups().coordinator().catchUp(skippedMs, silent));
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

  private static void store(List<Host> hosts, long aheadMs) {
    try {
      for (Host host : hosts) {
        host.storeAheadMs(aheadMs);
      }
    } catch (IOException e) {
      throw new ControlException("Cannot store the time: " + e, e);
    }
  }
}
