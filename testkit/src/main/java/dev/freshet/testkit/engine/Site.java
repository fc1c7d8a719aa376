package dev.freshet.testkit.engine;

import static dev.freshet.testkit.engine.ReservedPort.LOOPBACK;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The ports and the folder that a plan's nodes run on, and each node's settings for them. */
final class Site implements AutoCloseable {
  private static final int MAX_REPLICAS = 3;

  private final Plan plan;
  private final DataRoot data;
  private final List<ReservedPort> ports = new ArrayList<>();

  Site(Plan plan) {
    this.plan = plan;
    data = DataRoot.at(plan.dataFolder());
  }

  /** Reserves ports, so it is called once. */
  List<BrokerConfig> configure(@Nullable Security security) {
    List<String> controllers = new ArrayList<>();
    List<String> voters = new ArrayList<>();
    for (int id = 1; plan.nodeCount() > 1 && id <= plan.nodeCount(); id++) {
      controllers.add(LOOPBACK + ":" + reservePort());
      voters.add(id + "@" + controllers.get(id - 1));
    }
    List<BrokerConfig> configs = new ArrayList<>();
    for (int id = 1; id <= plan.nodeCount(); id++) {
      Map<String, String> settings = new HashMap<>();
      settings.put("node.id", Integer.toString(id));
      settings.put("log.dir", data.of(id, plan.nodeCount()).toString());
      settings.put("group.initial.rebalance.delay.ms", "0");
      settings.put("group.streams.initial.rebalance.delay.ms", "0");
      settings.put("num.network.threads", "1");
      settings.put("freshet.controls", "true");
      if (security != null) {
        settings.putAll(security.nodeSettings());
      }
      String listeners = listeners(id, security == null ? "PLAINTEXT" : Security.PROTOCOL);
      if (plan.nodeCount() > 1) {
        listeners += ",CONTROLLER://" + controllers.get(id - 1);
        settings.put("controller.listener.names", "CONTROLLER");
        settings.put("controller.quorum.voters", String.join(",", voters));
        int replicas = Math.min(MAX_REPLICAS, plan.nodeCount());
        settings.put("default.replication.factor", Integer.toString(replicas));
      }
      settings.putAll(plan.properties());
      settings.put("listeners", listeners);
      configs.add(parse(settings));
    }
    return configs;
  }

  /** A node's listeners for clients, with a port that stays in place of each port 0. */
  private String listeners(int id, String protocol) {
    int port = plan.firstPort() == 0 ? 0 : plan.firstPort() + id - 1;
    String own = protocol + "://" + LOOPBACK + ":" + port;
    List<String> listeners = new ArrayList<>();
    for (String item : plan.properties().getOrDefault("listeners", own).split(",", -1)) {
      String listener = item.strip();
      listeners.add(
          listener.endsWith(":0")
              ? listener.substring(0, listener.length() - 1) + reservePort()
              : listener);
    }
    return String.join(",", listeners);
  }

  private int reservePort() {
    var port = new ReservedPort();
    ports.add(port);
    return port.number();
  }

  private static BrokerConfig parse(Map<String, String> settings) {
    try {
      return BrokerConfig.parse(settings);
    } catch (ConfigException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    for (ReservedPort port : ports) {
      port.close();
    }
    data.close();
  }
}
