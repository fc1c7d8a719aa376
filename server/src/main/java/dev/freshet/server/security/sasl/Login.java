package dev.freshet.server.security.sasl;

import static dev.freshet.server.config.ConfigException.printable;

import java.util.concurrent.CompletableFuture;

/**
 * The broker's part in one run of a mechanism. It is given one token at a time, and never blocks.
 */
interface Login {
  CompletableFuture<? extends Step> next(String token);

  /** What a token leads to. */
  sealed interface Step {}

  record Challenge(String token) implements Step {}

  /**
   * The client has proved who it is.
   *
   * @param validMs for how much longer the proof holds; {@link #FOR_EVER} for a password
   */
  record Accepted(String user, String token, long validMs) implements Step {
    static final long FOR_EVER = Long.MAX_VALUE;
  }

  /**
   * The login has failed.
   *
   * @param cause for the log, with the client's text already made printable
   * @param told for the client, who must not learn from it whether a user exists
   */
  record Refused(String cause, String told) implements Step {
    static Refused password(String user, boolean userExists) {
      return new Refused(
          (userExists ? "wrong password for the user " : "unknown user ") + printable(user),
          "Authentication failed: the user or the password is wrong");
    }

    /** For a mistake that says nothing about any user. */
    static Refused openly(String cause) {
      return new Refused(cause, "Authentication failed: " + cause);
    }
  }
}
