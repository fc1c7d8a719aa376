package dev.freshet.server.group.registry;

import org.apache.kafka.common.protocol.Errors;

/** Ends a heartbeat with an error for its client. */
public final class Refusal extends Exception {
  private static final long serialVersionUID = 1;

  public final Errors error;

  public Refusal(Errors error, String message) {
    super(message, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    this.error = error;
  }

  public static Refusal tooLarge() {
    return new Refusal(
        Errors.UNKNOWN_SERVER_ERROR,
        "The state of the group is too large to store. Raise max.message.bytes of __consumer_offsets.");
  }
}
