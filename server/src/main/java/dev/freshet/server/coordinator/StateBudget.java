package dev.freshet.server.coordinator;

import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.HeapBudget;
import dev.freshet.server.runtime.RareLog;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.LoggerFactory;

/** The heap that all the states of one coordinator may take together. Any thread may use it. */
final class StateBudget {
  private final String topic;
  private final long limitBytes;
  private final HeapBudget heap;
  private final RareLog warnings;
  private final AtomicLong usedBytes = new AtomicLong();

  StateBudget(String topic, long limitBytes, HeapBudget heap, Clock clock) {
    this.topic = topic;
    this.limitBytes = limitBytes;
    this.heap = heap;
    this.warnings = new RareLog(LoggerFactory.getLogger(StateBudget.class), clock);
  }

  /** Never refuses: what is stored is loaded whole, even into a heap that has been made smaller. */
  void add(long bytes) {
    if (bytes != 0) {
      usedBytes.addAndGet(bytes);
      heap.add(bytes);
    }
  }

  boolean admits(Demand demand) {
    if (!heap.admits(demand.step)) {
      warnings.warn(
          () ->
              "%s has no room, so the broker refuses %s. %s"
                  .formatted(topic, demand.refused, heap.shortage()));
      return false;
    }
    if (usedBytes.get() < limitBytes / 8 * demand.eighths) {
      return true;
    }
    warnings.warn(
        () ->
            ("The state in %s takes about %d of the %d MiB that this heap has for it, so the broker"
                    + " refuses %s. Delete what is unused or let it expire, or raise the heap with"
                    + " FRESHET_HEAP_OPTS.")
                .formatted(topic, usedBytes.get() >> 20, limitBytes >> 20, demand.refused));
    return false;
  }
}
