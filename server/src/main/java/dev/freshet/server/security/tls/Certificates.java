package dev.freshet.server.security.tls;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ClusterConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.runtime.Clock;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Executor;

/**
 * The TLS of all of a broker's listeners, kept up to date with its settings and with the files that
 * they name. Its methods read files, under its lock.
 */
public final class Certificates {
  private static final long LOOK_INTERVAL_MS = 1000;

  private final Clock clock;
  private final Executor worker;
  private final Map<String, LiveTls> byListener = new HashMap<>();
  private BrokerConfig config;

  public Certificates(BrokerConfig config, Clock clock, Executor worker) {
    this.config = config;
    this.clock = clock;
    this.worker = worker;
  }

  /** A listener's TLS, whose stores are read on the first call and watched from then on. */
  public synchronized LiveTls of(String listenerName) throws ConfigException {
    String name = listenerName.toUpperCase(Locale.ROOT);
    LiveTls tls = byListener.get(name);
    if (tls == null) {
      ClusterConfig cluster = config.cluster();
      boolean betweenNodes =
          cluster.isClustered()
              && (name.equals(cluster.interBrokerListener())
                  || name.equals(cluster.controllerListener()));
      tls = new LiveTls(config.ofListener(name), betweenNodes);
      byListener.put(name, tls);
      if (byListener.size() == 1) {
        lookLater();
      }
    }
    return tls;
  }

  /** Takes up the settings that are now in force. */
  public synchronized void reconfigure(BrokerConfig next) {
    config = next;
    refresh();
  }

  /**
   * Fails if a listener could not take up would-be settings. To set a store's location to what it
   * is already is Kafka's way to have the file read again, so this also looks at the files.
   */
  public synchronized void check(BrokerConfig next) throws ConfigException {
    refresh();
    for (Map.Entry<String, LiveTls> entry : byListener.entrySet()) {
      entry.getValue().check(config.ofListener(entry.getKey()), next.ofListener(entry.getKey()));
    }
  }

  private synchronized void refresh() {
    for (Map.Entry<String, LiveTls> entry : byListener.entrySet()) {
      entry.getValue().refresh(config.ofListener(entry.getKey()));
    }
  }

  private void lookLater() {
    clock.schedule(
        LOOK_INTERVAL_MS,
        () ->
            worker.execute(
                () -> {
                  refresh();
                  lookLater();
                }));
  }
}
