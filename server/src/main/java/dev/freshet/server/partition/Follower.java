package dev.freshet.server.partition;

import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.storage.log.LogEnd;
import org.jspecify.annotations.Nullable;

/** What a leader knows of one other replica. {@link Leadership}'s monitor guards it. */
final class Follower {
  /** A follower that is about to be in sync holds the high watermark back for at most this long. */
  private static final long JOINING_MS = 1000;

  private @Nullable FollowerReport report;
  private @Nullable LogEnd end;
  private long leaderEndAtReport = Long.MAX_VALUE;
  private long silentMs;
  private long behindMs;
  private boolean keepsUp;

  void accept(FollowerReport next, LogEnd located, long leaderEndOffset) {
    // Under load a follower never sees the very end; it keeps up if it has the end that it last
    // saw.
    keepsUp = next.endOffset() >= Math.min(leaderEndOffset, leaderEndAtReport);
    if (keepsUp) {
      behindMs = next.endOffset() >= leaderEndOffset ? 0 : silentMs;
    }
    report = next;
    end = located;
    leaderEndAtReport = leaderEndOffset;
    silentMs = 0;
  }

  void elapse(long elapsedMs, long leaderEndOffset) {
    silentMs += elapsedMs;
    behindMs = endOffset() >= leaderEndOffset ? 0 : behindMs + elapsedMs;
  }

  /** Null until it has fetched in this leader epoch. */
  @Nullable LogEnd end() {
    return end;
  }

  long endOffset() {
    return end == null ? -1 : end.offset();
  }

  long startOffset() {
    return report == null ? 0 : report.startOffset();
  }

  long cleanedOffset() {
    return report == null ? 0 : report.cleanedOffset();
  }

  long behindMs() {
    return behindMs;
  }

  /** Whether it keeps up, and its broker may enter the in-sync set. */
  boolean isJoining() {
    return keepsUp && silentMs < JOINING_MS && report != null && mayJoin(report.broker());
  }

  /** Whether what it reported came from a broker's present start, which may be in sync. */
  boolean isCurrent(@Nullable BrokerImage broker) {
    return broker != null
        && mayJoin(broker)
        && report != null
        && report.broker().epoch() == broker.epoch();
  }

  private static boolean mayJoin(BrokerImage broker) {
    return broker.isLive() && !broker.isStopping();
  }
}
