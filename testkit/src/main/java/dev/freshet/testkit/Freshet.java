package dev.freshet.testkit;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A Kafka-compatible broker, or a cluster of them, running in this JVM.
 *
 * <pre>{@code
 * try (var broker = Freshet.start()) {
 *   String servers = broker.bootstrapServers();
 * }
 * }</pre>
 *
 * <p>Its threads keep the JVM alive until it is closed. Any number can run side by side, and every
 * method can be called from any thread. A wrong argument or setting is an {@link
 * IllegalArgumentException}; what cannot be done now, such as binding a port that is taken, is an
 * {@link IllegalStateException}.
 */
public interface Freshet extends Controls, AutoCloseable {
  /** Starts one node on a free loopback port, with data that is deleted on {@link #close}. */
  static Freshet start() {
    return builder().start();
  }

  static Builder builder() {
    return EngineLoader.newBuilder();
  }

  /** The value for a client's {@code bootstrap.servers}. It never changes. */
  String bootstrapServers();

  /**
   * All that a Java client needs to connect, in a new map that the caller may add to. On a
   * {@linkplain Builder#secure secured} broker, that client is the super user {@code freshet}.
   */
  Map<String, Object> clientProperties();

  /** As {@link #clientProperties()}, for one of the users of a secured broker. */
  Map<String, Object> clientProperties(String user);

  /** Creates a topic, and returns once it can be written to. */
  default void createTopic(String name, int partitions) {
    createTopic(name, partitions, Map.of());
  }

  /** Creates a topic with configs of its own, such as {@code cleanup.policy}. */
  void createTopic(String name, int partitions, Map<String, String> configs);

  /** The nodes, running or not, in the order of their ids. */
  List<Node> nodes();

  /** The node with this id. The first is 1. */
  Node node(int id);

  /** The node that leads a partition. Waits until that is one which runs and is not isolated. */
  Node leaderOf(String topic, int partition);

  /**
   * Makes a node the leader of a partition of which it has a replica, once that is in sync. It
   * becomes the preferred leader too, so leadership does not move back.
   */
  void moveLeader(String topic, int partition, Node node);

  /** Stops every node cleanly, and keeps the ports and the data for {@link #restart}. */
  void stop();

  /**
   * Stops every node that runs, starts all again with none isolated, and returns once they serve
   * clients.
   */
  void restart();

  /**
   * Stops every node, frees the ports and deletes throwaway data. A second call does nothing.
   *
   * @throws IllegalStateException if a node had died of an internal error
   */
  @Override
  void close();

  /** Says what to start. One builder can start any number of brokers. */
  interface Builder {
    /** Listens on this loopback port instead of a free one. Further nodes take the next ones. */
    Builder port(int port);

    /** Creates a topic before {@link #start} returns, unless the data folder has it already. */
    default Builder topic(String name, int partitions) {
      return topic(name, partitions, Map.of());
    }

    /** As {@link #topic(String, int)}, with configs such as {@code cleanup.policy}. */
    Builder topic(String name, int partitions, Map<String, String> configs);

    /**
     * Keeps the data in this folder, which is created if need be, synced as in production, and
     * never deleted.
     */
    Builder dataFolder(Path folder);

    /** Sets a broker property on every node, in place of any value that the testkit would set. */
    Builder property(String key, String value);

    /** Starts a cluster of this many nodes. Its topics have up to three replicas. */
    Builder nodes(int count);

    /**
     * Turns on TLS with a new authority, logins (SASL/PLAIN with random passwords) and ACLs, among
     * the nodes too. {@link Freshet#clientProperties(String)} has all that a user needs to connect.
     */
    Builder secure(User... users);

    /** Starts the nodes, and returns once they serve clients. */
    Freshet start();
  }
}
