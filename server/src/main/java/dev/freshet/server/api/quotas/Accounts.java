package dev.freshet.server.api.quotas;

import dev.freshet.server.runtime.Clock;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What clients owe under one kind of quota. Bytes add to an account's debt, and time pays it off at
 * the quota's rate. A client must wait for as long as its debt is more than a burst. Only accounts
 * with a recent debt are kept. The monitor guards them.
 */
final class Accounts {
  static final int MAX_ACCOUNTS = 50_000;

  private record Debt(double bytes, double bytesPerMs, long asOfMs) {
    double bytesAt(long nowMs) {
      return Math.max(0, bytes - bytesPerMs * (double) (nowMs - asOfMs));
    }
  }

  private final long burstMs;
  private final Clock clock;

  /** The one that was charged longest ago comes first. */
  private final Map<String, Debt> debts = new LinkedHashMap<>();

  /** A burst is what the rate allows in the given time. */
  Accounts(long burstMs, Clock clock) {
    this.burstMs = burstMs;
    this.clock = clock;
  }

  /** Adds to a debt, and gives the milliseconds for which the client must now wait. */
  synchronized int charge(Quota quota, long bytes) {
    long nowMs = clock.monotonicMs();
    Debt before = debts.remove(quota.account());
    var debt =
        new Debt(
            (before == null ? 0 : before.bytesAt(nowMs)) + (double) bytes,
            quota.bytesPerSecond() / 1000,
            nowMs);
    for (Iterator<Debt> oldest = debts.values().iterator(); oldest.hasNext(); oldest.remove()) {
      if (oldest.next().bytesAt(nowMs) > 0 && debts.size() < MAX_ACCOUNTS) {
        break;
      }
    }
    debts.put(quota.account(), debt);
    return (int) Math.max(0, Math.ceil(debt.bytes() / debt.bytesPerMs() - (double) burstMs));
  }

  int burstBytes(Quota quota) {
    return (int) (quota.bytesPerSecond() * (double) burstMs / 1000);
  }

  synchronized int size() {
    return debts.size();
  }
}
