package dev.freshet.server.cli.tools;

import java.io.InputStream;
import java.io.PrintStream;

/** A command's three standard streams. */
public record Terminal(InputStream in, PrintStream out, PrintStream err) {
  public static Terminal ofProcess() {
    return new Terminal(System.in, System.out, System.err);
  }

  /** Prints one line, whatever control characters the user's part of it holds. */
  public void complain(String message) {
    err.println(oneLine(message));
  }

  /** Keeps text that others chose, such as a group's id, from steering the terminal. */
  static String oneLine(String text) {
    var line = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      line.append(Character.isISOControl(c) ? String.format("\\u%04x", (int) c) : c);
    }
    return line.toString();
  }
}
