package dev.freshet.server.network;

import static dev.freshet.server.config.AdmissionSettings.MAX_CONNECTIONS_PER_IP;
import static dev.freshet.server.config.AdmissionSettings.MAX_CONNECTIONS_PER_IP_OVERRIDES;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Counts the connections from each address against its limit. Its lock guards the counts. */
final class AddressLimits {
  private record Limits(int general, Map<String, Integer> byHost, Map<InetAddress, Integer> own) {}

  private final Map<InetAddress, Integer> counts = new HashMap<>();
  private volatile Limits limits = new Limits(Integer.MAX_VALUE, Map.of(), Map.of());

  /** For one thread at a time, and no event loop: it looks up the host names of new overrides. */
  void reconfigure(BrokerConfig config) {
    Map<String, Integer> byHost = config.get(MAX_CONNECTIONS_PER_IP_OVERRIDES);
    Limits old = limits;
    limits =
        new Limits(
            config.get(MAX_CONNECTIONS_PER_IP),
            byHost,
            byHost.equals(old.byHost()) ? old.own() : resolved(byHost));
  }

  /** Counts a connection, whatever the answer; says why it is one too many, or null. */
  synchronized @Nullable String add(InetAddress address) {
    int count = counts.getOrDefault(address, 0) + 1;
    counts.put(address, count);
    Limits current = limits;
    Integer own = current.own().get(address);
    if (own != null) {
      return count > own ? MAX_CONNECTIONS_PER_IP_OVERRIDES + " allows it " + own : null;
    }
    return count > current.general() ? MAX_CONNECTIONS_PER_IP + " is " + current.general() : null;
  }

  synchronized void remove(InetAddress address) {
    int count = counts.getOrDefault(address, 0) - 1;
    if (count > 0) {
      counts.put(address, count);
    } else {
      counts.remove(address);
    }
  }

  private static Map<InetAddress, Integer> resolved(Map<String, Integer> byHost) {
    var byAddress = new HashMap<InetAddress, Integer>();
    for (Map.Entry<String, Integer> limit : byHost.entrySet()) {
      try {
        for (InetAddress address : InetAddress.getAllByName(limit.getKey())) {
          byAddress.put(address, limit.getValue());
        }
      } catch (UnknownHostException e) {
        LoggerFactory.getLogger(AddressLimits.class)
            .warn(
                "Passing over the unknown host {} in {}",
                ConfigException.printable(limit.getKey()),
                MAX_CONNECTIONS_PER_IP_OVERRIDES);
      }
    }
    return byAddress;
  }
}
