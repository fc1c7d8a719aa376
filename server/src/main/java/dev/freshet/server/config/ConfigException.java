package dev.freshet.server.config;

/** A setting is wrong. The message is one line that names the key, the value and the remedy. */
public final class ConfigException extends Exception {
  private static final int MAX_QUOTED_CHARS = 200;

  public ConfigException(String message) {
    super(message);
  }

  /** A value that is wrong whichever broker reads it. */
  static ConfigException invalid(String key, String value, String remedy) {
    return new ConfigException(
        "Invalid value \"" + printable(value) + "\" for " + printable(key) + ": " + remedy + ".");
  }

  /** A value that asks for something Freshet does not do. */
  static ConfigException unsupported(String key, String value, String remedy) {
    return new ConfigException(
        "Cannot honour " + printable(key) + "=" + printable(value) + ": " + remedy + ".");
  }

  /** A user's text, cut short and with invisible characters spelled out, fit for one line. */
  public static String printable(String text) {
    var out = new StringBuilder();
    for (int i = 0; i < Math.min(text.length(), MAX_QUOTED_CHARS); i++) {
      char c = text.charAt(i);
      boolean invisible =
          Character.isISOControl(c)
              || Character.getType(c) == Character.FORMAT
              || (c != ' ' && Character.isSpaceChar(c));
      out.append(invisible ? String.format("\\u%04x", (int) c) : c);
    }
    return text.length() > MAX_QUOTED_CHARS ? out + "..." : out.toString();
  }
}
