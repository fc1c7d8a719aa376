package dev.freshet.server.controls;

import dev.freshet.server.config.ConfigException;

/** A control could not do what it was asked. The message says why, and what it saw. */
public final class ControlException extends RuntimeException {
  /** The kinds of failure. */
  public enum Reason {
    /** The request makes no sense. */
    INVALID,
    /** There is no such topic, partition, group or fault. */
    NOT_FOUND,
    /** It needs a node of the cluster that these controls do not reach. */
    ELSEWHERE,
    /** It cannot be done just now: a leader is missing, or something is in the way. */
    UNAVAILABLE,
    /** A wait ended without its condition. */
    TIMED_OUT
  }

  private final Reason reason;

  ControlException(Reason reason, String message) {
    super(message);
    this.reason = reason;
  }

  ControlException(String message, Throwable cause) {
    super(message, cause);
    reason = Reason.UNAVAILABLE;
  }

  public Reason reason() {
    return reason;
  }

  static ControlException invalid(String message) {
    return new ControlException(Reason.INVALID, message);
  }

  static ControlException notFound(String kind, String name) {
    return new ControlException(Reason.NOT_FOUND, "There is no " + kind + " " + quoted(name) + ".");
  }

  static ControlException unavailable(String message) {
    return new ControlException(Reason.UNAVAILABLE, message);
  }

  /** A user's text, fit for a message. */
  static String quoted(String text) {
    return "'" + ConfigException.printable(text) + "'";
  }
}
