package dev.freshet.server.coordinator;

/** The way back to a client. A state machine may keep it, and uses it once. */
public interface Reply<T> {
  /**
   * Answers as soon as the high watermark has passed everything that was written so far, and it is
   * certain that no other coordinator had taken over when the request came.
   */
  void send(T answer);

  /** Answers at once, which is right only if losing the latest writes would leave it true. */
  void sendNow(T answer);
}
