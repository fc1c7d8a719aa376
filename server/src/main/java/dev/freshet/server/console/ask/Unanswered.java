package dev.freshet.server.console.ask;

/** A broker did not answer a question. The message says which, and why. */
public final class Unanswered extends RuntimeException {
  public Unanswered(String message) {
    super(message, null, false, false);
  }
}
