package dev.freshet.server.runtime;

/** The broker cannot start, for a reason that its user can mend. The message is one full line. */
public final class StartupException extends Exception {
  public StartupException(String message) {
    super(message);
  }

  public StartupException(String message, Throwable cause) {
    super(message, cause);
  }
}
