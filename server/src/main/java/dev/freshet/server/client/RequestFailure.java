package dev.freshet.server.client;

import java.io.IOException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** A broker refused a request, or gave no answer to it. */
public final class RequestFailure extends IOException {
  private final Errors error;

  public RequestFailure(Errors error, String message) {
    super(message);
    this.error = error;
  }

  /** Throws unless the code is zero. The broker's own message is preferred, if it sent one. */
  public static void check(short errorCode, @Nullable String message) throws RequestFailure {
    if (errorCode != 0) {
      Errors error = Errors.forCode(errorCode);
      throw new RequestFailure(
          error, message == null || message.isEmpty() ? error.message() : message);
    }
  }

  /** As {@link #check}, for answers that have no message to say what the error is about. */
  public static void checkFor(Object subject, short errorCode) throws RequestFailure {
    if (errorCode != 0) {
      check(errorCode, subject + ": " + Errors.forCode(errorCode).message());
    }
  }

  /** {@code NETWORK_EXCEPTION} if no answer came. */
  public Errors error() {
    return error;
  }

  /** Whether the same request may succeed later, at whichever broker is responsible by then. */
  public boolean isPassing() {
    return switch (error) {
      case NETWORK_EXCEPTION,
          REQUEST_TIMED_OUT,
          UNKNOWN_TOPIC_OR_PARTITION,
          UNKNOWN_TOPIC_ID,
          LEADER_NOT_AVAILABLE,
          NOT_LEADER_OR_FOLLOWER,
          REPLICA_NOT_AVAILABLE,
          FENCED_LEADER_EPOCH,
          UNKNOWN_LEADER_EPOCH,
          OFFSET_NOT_AVAILABLE,
          NOT_ENOUGH_REPLICAS,
          NOT_ENOUGH_REPLICAS_AFTER_APPEND,
          KAFKA_STORAGE_ERROR,
          NOT_CONTROLLER,
          NOT_COORDINATOR,
          COORDINATOR_NOT_AVAILABLE,
          COORDINATOR_LOAD_IN_PROGRESS,
          UNSTABLE_OFFSET_COMMIT ->
          true;
      default -> false;
    };
  }
}
