package dev.freshet.server.share;

import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The outcome of a member's acknowledgements in one partition. */
public record Verdict(Errors error, @Nullable String message) {
  public static final Verdict DONE = new Verdict(Errors.NONE, null);

  public static Verdict of(Errors error) {
    return error == Errors.NONE ? DONE : new Verdict(error, error.message());
  }

  public static Verdict notHeld(long offset) {
    return new Verdict(
        Errors.INVALID_RECORD_STATE,
        "This member does not hold offset %d. Its lock may have expired.".formatted(offset));
  }
}
