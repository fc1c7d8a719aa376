package dev.freshet.testkit.engine;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.HttpSettings;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.testkit.Freshet;
import dev.freshet.testkit.Node;
import dev.freshet.testkit.User;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A plan carried out: its nodes, on their site, with their users and topics. */
final class EmbeddedFreshet extends Controlled implements Freshet {
  private final Plan plan;
  private final @Nullable Security security;
  private final Site site;
  private final Fleet fleet;
  private final Overview overview;
  private final boolean hasControls;

  private EmbeddedFreshet(Plan plan, @Nullable Security security, Site site) {
    this.plan = plan;
    this.security = security;
    this.site = site;
    List<BrokerConfig> configs = site.configure(security);
    hasControls = configs.get(0).get(HttpSettings.CONTROLS);
    fleet = new Fleet(configs, plan.keepsData());
    overview = new Overview(fleet.nodes());
  }

  static Freshet start(Plan plan) {
    List<User> users = plan.users();
    Security security = users == null ? null : new Security(users);
    var site = new Site(plan);
    EmbeddedFreshet freshet = null;
    try {
      freshet = new EmbeddedFreshet(plan, security, site);
      freshet.fleet.start(freshet.fleet.nodes());
      if (security != null) {
        freshet.overview.decide(security::grant);
      }
      freshet.createPlannedTopics();
      return freshet;
    } catch (RuntimeException | Error e) {
      try (site;
          Freshet partlyStarted = freshet) {
        throw e;
      }
    }
  }

  private void createPlannedTopics() {
    if (!plan.topics().isEmpty()) {
      MetadataImage image = overview.image();
      overview.createTopics(
          plan.topics().stream().filter(topic -> image.topic(topic.name()) == null).toList());
    }
  }

  @Override
  public String bootstrapServers() {
    List<String> addresses = new ArrayList<>();
    for (EmbeddedNode node : fleet.nodes()) {
      addresses.add(node.address());
    }
    return String.join(",", addresses);
  }

  @Override
  public Map<String, Object> clientProperties() {
    return security == null ? withServers(Map.of()) : clientProperties(Security.SUPER_USER);
  }

  @Override
  public Map<String, Object> clientProperties(String user) {
    if (security == null) {
      throw new IllegalStateException("This broker has no users. Call secure on its builder.");
    }
    return withServers(security.clientSettings(user));
  }

  private Map<String, Object> withServers(Map<String, String> settings) {
    Map<String, Object> properties = new HashMap<>(settings);
    properties.put("bootstrap.servers", bootstrapServers());
    return properties;
  }

  @Override
  public void createTopic(String name, int partitions, Map<String, String> configs) {
    fleet.requireOpen();
    overview.createTopics(List.of(Overview.newTopic(name, partitions, configs)));
  }

  @Override
  public List<Node> nodes() {
    return List.copyOf(fleet.nodes());
  }

  @Override
  public EmbeddedNode node(int id) {
    if (id < 1 || id > plan.nodeCount()) {
      throw new IllegalArgumentException(
          "There is no node " + id + ". The ids go from 1 to " + plan.nodeCount() + ".");
    }
    return fleet.nodes().get(id - 1);
  }

  @Override
  public Node leaderOf(String topic, int partition) {
    fleet.requireOpen();
    return node(overview.leaderOf(topic, partition));
  }

  @Override
  public void moveLeader(String topic, int partition, Node node) {
    fleet.requireOpen();
    overview.moveLeader(topic, partition, node(node.id()));
  }

  @Override
  Remote remote() {
    if (!hasControls) {
      throw new IllegalStateException("This broker was started with freshet.controls=false.");
    }
    return new Remote(fleet);
  }

  @Override
  public void reset() {
    remote().run(controls -> controls.reset(plan.topics()));
  }

  @Override
  public void stop() {
    fleet.stop();
  }

  @Override
  public void restart() {
    fleet.stop();
    fleet.nodes().forEach(EmbeddedNode::reconnect);
    fleet.start(fleet.nodes());
  }

  @Override
  public void close() {
    try (site) {
      fleet.close();
    }
  }

  @Override
  public String toString() {
    return "Freshet at " + bootstrapServers();
  }
}
