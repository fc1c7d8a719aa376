package dev.freshet.server.cli;

/** The command line makes no sense. The message is one sentence. */
final class UsageException extends Exception {
  UsageException(String message) {
    super(message);
  }
}
