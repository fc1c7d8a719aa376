package dev.freshet.server.cli.tools;

/** A tool's flags, settings or input make no sense. The message is one sentence. */
final class Misuse extends Exception {
  Misuse(String message) {
    super(message);
  }
}
