package dev.freshet.server.api;

/** A client's mistake for which the protocol has no answer, so that its connection is closed. */
public final class RefusedRequestException extends RuntimeException {
  /** The reason continues the words "Closing the connection:". */
  public RefusedRequestException(String reason) {
    super(reason, null, false, false);
  }
}
