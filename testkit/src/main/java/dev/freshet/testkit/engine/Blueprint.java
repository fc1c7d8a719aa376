package dev.freshet.testkit.engine;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.metadata.NewTopic;
import dev.freshet.testkit.Freshet;
import dev.freshet.testkit.User;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The builder, and the API's one way into this package. Its monitor guards its state. */
public final class Blueprint implements Freshet.Builder {
  private static final int LAST_PORT = 65_535;

  static {
    // A logger seeks its settings with the context class loader: each must see those meant for it.
    Runnable startLogging = () -> LoggerFactory.getLogger(Blueprint.class);
    if (LoggerFactory.class.getClassLoader() == Blueprint.class.getClassLoader()) {
      OwnThreads.borrowCaller(startLogging);
    } else {
      startLogging.run();
    }
  }

  private final Map<String, String> properties = new HashMap<>();
  private final Map<String, NewTopic> topics = new LinkedHashMap<>();
  private int nodeCount = 1;
  private int firstPort;
  private @Nullable List<User> users;
  private @Nullable Path dataFolder;

  @Override
  public synchronized Blueprint port(int port) {
    require(port >= 0 && port <= LAST_PORT, "A port is from 0 to 65535, unlike " + port + ".");
    firstPort = port;
    return this;
  }

  @Override
  public synchronized Blueprint topic(String name, int partitions, Map<String, String> configs) {
    topics.put(name, Overview.newTopic(name, partitions, configs));
    return this;
  }

  @Override
  public synchronized Blueprint dataFolder(Path folder) {
    require(
        !folder.toAbsolutePath().toString().contains(","),
        "A data folder's path cannot hold a comma, as " + folder.toAbsolutePath() + " does.");
    dataFolder = folder;
    return this;
  }

  @Override
  public synchronized Blueprint property(String key, String value) {
    require(
        !key.equals("node.id") && !key.equals("broker.id"),
        "The testkit numbers its nodes from 1. Leave " + key + " out.");
    properties.put(key, requireNonNull(value, key));
    return this;
  }

  @Override
  public synchronized Blueprint nodes(int count) {
    require(count >= 1, "Start at least 1 node, not " + count + ".");
    nodeCount = count;
    return this;
  }

  @Override
  public synchronized Blueprint secure(User... users) {
    var names = new HashSet<>(List.of(Security.SUPER_USER));
    for (User user : users) {
      require(names.add(user.name()), "There is a user " + user + " already. Choose another name.");
    }
    this.users = List.of(users);
    return this;
  }

  @Override
  public Freshet start() {
    return EmbeddedFreshet.start(plan());
  }

  private synchronized Plan plan() {
    return new Plan(
        nodeCount,
        firstPort,
        dataFolder,
        Map.copyOf(properties),
        List.copyOf(topics.values()),
        users);
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }
}
