package dev.freshet.server.config;

import org.jspecify.annotations.Nullable;

/** A host, which may be empty, and a port. */
public record Address(String host, int port) {
  private static final ValueType<Integer> PORTS = Types.ints(0, 65_535);

  /** Reads {@code host:port} or {@code [IPv6]:port}; null if the text is neither. */
  public static @Nullable Address parse(String text) {
    int colon = text.lastIndexOf(':');
    Integer port = colon < 0 ? null : PORTS.read(text.substring(colon + 1));
    if (port == null) {
      return null;
    }
    String host = text.substring(0, colon);
    if (host.startsWith("[") && host.endsWith("]")) {
      host = host.substring(1, host.length() - 1);
    }
    for (int i = 0; i < host.length(); i++) {
      char c = host.charAt(i);
      if (c > 'z' || !(Character.isLetterOrDigit(c) || "-._:%".indexOf(c) >= 0)) {
        return null;
      }
    }
    return new Address(host, port);
  }

  /** The form that {@link #parse} reads. */
  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }

  /** Whether this stands for every interface, and so is no address that a client could dial. */
  boolean isWildcard() {
    return host.isEmpty()
        || host.equals("0.0.0.0")
        || (host.contains(":") && host.replace(":", "").replace("0", "").isEmpty());
  }
}
