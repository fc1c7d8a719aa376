package dev.freshet.server.quorum;

import java.lang.reflect.Field;
import java.util.function.LongSupplier;
import org.apache.ratis.server.DivisionProperties;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.util.TimeDuration;

/**
 * Ratis' timeouts, stretched while the voters are slow. A follower waits for its leader, and a
 * candidate for its votes, for a random time between the two bounds; a leader gives up after the
 * upper. If that stayed fixed, a disk or a machine too slow to cast a vote within it would never
 * elect anyone. Only messages that do arrive count, so a crash stretches nothing.
 */
final class Patience implements DivisionProperties {
  /** It also sets the pace of heartbeats, and so must be the same on every voter. */
  private static final int LOWER_MS = 300;

  private static final int QUICKEST_MS = 2 * LOWER_MS;
  static final int SLOWEST_MS = 8 * QUICKEST_MS;

  /** One stall delays several messages, and should count once. */
  private static final long GROWTH_INTERVAL_MS = 500;

  private static final long CALM_MS = 10_000;

  private final LongSupplier nowMs;
  private int upperMs = QUICKEST_MS;
  private long grownAtMs;
  private long neededAtMs;

  Patience(LongSupplier nowMs) {
    this.nowMs = nowMs;
    grownAtMs = nowMs.getAsLong() - GROWTH_INTERVAL_MS;
  }

  /**
   * Ratis asks for its timeouts at each use, but offers no way to give it other than fixed ones.
   */
  void installIn(RaftServer.Division division) {
    try {
      Field field = division.getClass().getDeclaredField("divisionProperties");
      field.setAccessible(true);
      field.set(division, this);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This is not the version of Ratis that Freshet was built for", e);
    }
  }

  /** Notes how long a message from another voter was waited for. */
  synchronized void waited(long durationMs) {
    int upper = upperMs();
    long now = nowMs.getAsLong();
    if (durationMs > Math.max(LOWER_MS, upper / 4)) {
      neededAtMs = now;
    }
    if (durationMs > upper / 2 && now - grownAtMs >= GROWTH_INTERVAL_MS) {
      upperMs = Math.min(SLOWEST_MS, 2 * upper);
      grownAtMs = now;
    }
  }

  private synchronized int upperMs() {
    while (upperMs > QUICKEST_MS && nowMs.getAsLong() - neededAtMs >= CALM_MS) {
      upperMs /= 2;
      neededAtMs += CALM_MS;
    }
    return upperMs;
  }

  @Override
  public TimeDuration minRpcTimeout() {
    return RatisSettings.millis(LOWER_MS);
  }

  @Override
  public TimeDuration maxRpcTimeout() {
    return RatisSettings.millis(upperMs());
  }

  /** Before Ratis repeats a call that failed. */
  @Override
  public TimeDuration rpcSleepTime() {
    return RatisSettings.millis(100);
  }

  @Override
  public TimeDuration rpcSlownessTimeout() {
    return TimeDuration.ONE_MINUTE;
  }
}
