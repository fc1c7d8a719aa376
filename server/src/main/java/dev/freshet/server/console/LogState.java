package dev.freshet.server.console;

import dev.freshet.server.console.ask.Survey.LogFacts;
import org.jspecify.annotations.Nullable;

/**
 * A partition in one snapshot, and what has changed since the one before.
 *
 * @param added null if there is nothing to compare with
 * @param heldMs for how long one open transaction has been seen to hold back the stable offset
 */
record LogState(LogFacts facts, @Nullable Traffic added, long heldMs) {
  static LogState first(LogFacts now, boolean topicIsNew) {
    return new LogState(
        now, topicIsNew ? new Traffic(now.endOffset(), now.appendedBytes()) : null, 0);
  }

  LogState then(LogFacts now, long elapsedMs) {
    // Each leader counts bytes from a start of its own.
    long bytes =
        now.leaderEpoch() == facts.leaderEpoch() ? now.appendedBytes() - facts.appendedBytes() : 0;
    boolean held =
        facts.stableOffset() < facts.endOffset() && now.stableOffset() == facts.stableOffset();
    return new LogState(
        now,
        new Traffic(Math.max(0, now.endOffset() - facts.endOffset()), Math.max(0, bytes)),
        held ? heldMs + elapsedMs : 0);
  }
}
