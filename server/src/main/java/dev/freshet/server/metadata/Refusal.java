package dev.freshet.server.metadata;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.config.ConfigException;
import org.apache.kafka.common.protocol.Errors;

/** Ends a decision that cannot be carried out. Callers get it as an {@link Outcome}. */
public final class Refusal extends Exception {
  private final Errors error;

  public Refusal(Errors error, String message) {
    super(message, null, false, false);
    this.error = error;
  }

  static Refusal of(ConfigException cause) {
    return new Refusal(Errors.INVALID_CONFIG, requireNonNull(cause.getMessage()));
  }

  public <T> Outcome<T> outcome() {
    return Outcome.refused(error, requireNonNull(getMessage()));
  }
}
