package dev.freshet.server.runtime;

import java.util.function.Supplier;
import org.slf4j.Logger;

/**
 * Logs a kind of warning at most once, or a few times, a second, so that a client or a fault cannot
 * flood the log.
 */
public final class RareLog {
  private static final long INTERVAL_MS = 1000;

  private final Logger log;
  private final Clock clock;
  private final int linesPerInterval;
  private long intervalEndMs = Long.MIN_VALUE;
  private int logged;
  private int suppressed;

  public RareLog(Logger log, Clock clock) {
    this(log, clock, 1);
  }

  public RareLog(Logger log, Clock clock, int linesPerSecond) {
    this.linesPerInterval = linesPerSecond;
    this.log = log;
    this.clock = clock;
  }

  /** Control characters are replaced, since a message can quote what a client sent. */
  public void warn(String message) {
    warn(() -> message);
  }

  /** For a message that is not worth making unless it is logged. */
  public synchronized void warn(Supplier<String> message) {
    long nowMs = clock.monotonicMs();
    if (nowMs >= intervalEndMs) {
      intervalEndMs = nowMs + INTERVAL_MS;
      logged = 0;
    }
    if (logged == linesPerInterval) {
      suppressed++;
      return;
    }
    String line = message.get().replaceAll("\\p{Cc}", "?");
    log.warn(
        "{}{}",
        line,
        suppressed == 0 ? "" : " (" + suppressed + " more like this were not logged)");
    logged++;
    suppressed = 0;
  }
}
