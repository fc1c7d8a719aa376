package dev.freshet.server.metadata;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.concurrent.CompletionException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** What came of one thing that was asked of the controller: a value, or an error and its reason. */
public final class Outcome<T> {
  private final Errors error;
  private final @Nullable String message;
  private final @Nullable T value;

  private Outcome(Errors error, @Nullable String message, @Nullable T value) {
    this.error = error;
    this.message = message;
    this.value = value;
  }

  public static <T> Outcome<T> of(T value) {
    return new Outcome<>(Errors.NONE, null, value);
  }

  public static <T> Outcome<T> refused(Errors error, String message) {
    return new Outcome<>(error, message, null);
  }

  /** The outcome of an operation that the log did not take. Any other failure is thrown again. */
  public static <T> Outcome<T> ofFailure(Throwable failure) {
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    if (cause instanceof Refusal refusal) {
      return refusal.outcome();
    }
    if (cause instanceof IOException) {
      return refused(Errors.KAFKA_STORAGE_ERROR, "Cannot store the change: " + cause.getMessage());
    }
    throw new CompletionException(cause);
  }

  public boolean succeeded() {
    return value != null;
  }

  /** {@code NONE} on success. */
  public Errors error() {
    return error;
  }

  /** The reason for a refusal, for the client. It may quote the client's text. */
  public @Nullable String message() {
    return message;
  }

  /** The result, which only a success has. */
  public T value() {
    return requireNonNull(value, message);
  }

  @Override
  public String toString() {
    return value != null ? value.toString() : error + ": " + message;
  }
}
