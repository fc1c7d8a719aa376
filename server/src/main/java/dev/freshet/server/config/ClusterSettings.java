package dev.freshet.server.config;

import static dev.freshet.server.config.Types.FLAG;
import static dev.freshet.server.config.Types.LIST;
import static dev.freshet.server.config.Types.TEXT;
import static dev.freshet.server.config.Types.listOf;
import static dev.freshet.server.config.Types.oneOf;

import java.util.List;
import java.util.Optional;

/** The settings that place a node in a cluster. Read them through {@link ClusterConfig}. */
public final class ClusterSettings {
  static final Table TABLE = new Table();

  public static final Setting<List<String>> PROCESS_ROLES =
      TABLE.add(
          "process.roles",
          listOf(oneOf("broker", "controller")),
          List.of("broker", "controller"),
          "Whether this node holds partitions (broker), metadata (controller) or both.");
  public static final Setting<Optional<String>> CLUSTER_ID =
      TABLE.addOptional(
          "freshet.cluster.id",
          TEXT,
          "The id that a new cluster takes and an existing one must have; else $CLUSTER_ID.");
  public static final Setting<List<String>> CONTROLLER_QUORUM_VOTERS =
      TABLE.add("controller.quorum.voters", LIST, List.of(), "The controllers, as id@host:port.");
  public static final Setting<List<String>> CONTROLLER_QUORUM_BOOTSTRAP_SERVERS =
      TABLE.add(
          "controller.quorum.bootstrap.servers",
          LIST,
          List.of(),
          "The controllers, as host:port, unless controller.quorum.voters names them.");
  public static final Setting<Boolean> CONTROLLER_QUORUM_AUTO_JOIN_ENABLE =
      TABLE.add(
          "controller.quorum.auto.join.enable",
          FLAG,
          false,
          "Whether a controller becomes a voter even if its own settings do not list it.");
  public static final Setting<Boolean> FRESHET_QUORUM_ENABLE =
      TABLE.add(
          "freshet.quorum.enable",
          FLAG,
          false,
          "Whether a combined node that is its own only controller lets other nodes join it.");
  public static final Setting<Optional<String>> INTER_BROKER_LISTENER_NAME =
      TABLE.addOptional(
          "inter.broker.listener.name", TEXT, "The listener at which brokers reach each other.");
  public static final Setting<String> SECURITY_INTER_BROKER_PROTOCOL =
      TABLE.add(
          "security.inter.broker.protocol",
          oneOf("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"),
          "PLAINTEXT",
          "The name of that listener, if inter.broker.listener.name is not set.");

  private ClusterSettings() {}
}
