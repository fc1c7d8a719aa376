package dev.freshet.server.coordinator;

import org.apache.kafka.common.protocol.Errors;

/**
 * What is left to time out, once a coordinator has caught up with a clock that was moved.
 *
 * @param nextDueMs until the next timeout: 0 while one is still being carried out, and {@link
 *     Long#MAX_VALUE} if none is running
 */
public record Outlook(Errors error, long nextDueMs) {
  static final Outlook CLEAR = new Outlook(Errors.NONE, Long.MAX_VALUE);

  Outlook and(Outlook other) {
    return new Outlook(
        error != Errors.NONE ? error : other.error, Math.min(nextDueMs, other.nextDueMs));
  }
}
