package dev.freshet.server.client;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a client finds a broker.
 *
 * @param nodeId -1 for a bootstrap server, whose id is not known
 */
public record BrokerAddress(int nodeId, String host, int port) {
  /** Reads {@code HOST:PORT}, which may follow a {@code NAME://}; null if the text is not that. */
  public static @Nullable BrokerAddress parse(String text) {
    Matcher parts =
        Pattern.compile("(?:[\\w-]+://)?\\[?([\\w.%:-]+)]?:([0-9]{1,5})").matcher(text.strip());
    return parts.matches() && Integer.parseInt(parts.group(2)) <= 65_535
        ? new BrokerAddress(-1, parts.group(1), Integer.parseInt(parts.group(2)))
        : null;
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
