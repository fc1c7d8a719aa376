package dev.freshet.server.config;

import static dev.freshet.server.config.BrokerSettings.CONTROLLER_LISTENER_NAMES;
import static dev.freshet.server.config.BrokerSettings.LISTENERS;
import static dev.freshet.server.config.BrokerSettings.LISTENER_SECURITY_PROTOCOL_MAP;
import static dev.freshet.server.config.BrokerSettings.NODE_ID;
import static dev.freshet.server.config.ClusterSettings.CLUSTER_ID;
import static dev.freshet.server.config.ClusterSettings.CONTROLLER_QUORUM_AUTO_JOIN_ENABLE;
import static dev.freshet.server.config.ClusterSettings.FRESHET_QUORUM_ENABLE;
import static dev.freshet.server.config.ClusterSettings.INTER_BROKER_LISTENER_NAME;
import static dev.freshet.server.config.ClusterSettings.PROCESS_ROLES;
import static dev.freshet.server.config.ClusterSettings.SECURITY_INTER_BROKER_PROTOCOL;
import static dev.freshet.server.config.ConfigException.printable;
import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A node's roles, and how it reaches the other nodes. Immutable. */
public final class ClusterConfig {
  private static final int MAX_CLUSTER_ID_CHARS = 64;

  /** A controller that the settings name. */
  public record Contact(int nodeId, Address address) {
    /** The id of a bootstrap server other than this node. */
    public static final int UNKNOWN_ID = -1;
  }

  private final Values values;
  private final List<Contact> contacts;
  private final boolean clustered;
  private final String interBrokerListener;
  private final boolean controllerUsesTls;
  private final @Nullable Address bindAddress;
  private final @Nullable Address advertisedAddress;

  ClusterConfig(Values values, Listeners listeners, List<Listener> forClients)
      throws ConfigException {
    this.values = values;
    checkRoles(forClients);
    checkClusterId();
    contacts = QuorumAddresses.parse(values, isController() ? listeners.ofController() : List.of());
    boolean alone = true;
    for (Contact contact : contacts) {
      alone &= contact.nodeId() == values.get(NODE_ID);
    }
    clustered = !alone || !isBroker() || !isController() || values.get(FRESHET_QUORUM_ENABLE);
    interBrokerListener = findInterBrokerListener(forClients);
    if (clustered) {
      checkQuorum();
    }
    controllerUsesTls = clustered && usesTls(listeners);
    bindAddress = clustered && isController() ? findBindAddress(listeners) : null;
    advertisedAddress = bindAddress == null ? null : findAdvertisedAddress(listeners);
  }

  /** False for a single node, which keeps its metadata in a local file and admits no other. */
  public boolean isClustered() {
    return clustered;
  }

  public boolean isBroker() {
    return values.get(PROCESS_ROLES).contains("broker");
  }

  public boolean isController() {
    return values.get(PROCESS_ROLES).contains("controller");
  }

  /** The name of the listener at which brokers reach each other, in upper case. */
  public String interBrokerListener() {
    return interBrokerListener;
  }

  /** The id that the cluster must have, if one is set. */
  public Optional<String> clusterId() {
    return values.get(CLUSTER_ID).filter(id -> !id.isEmpty());
  }

  /** The controllers that the settings name. Only a lone controller may have none. */
  public List<Contact> contacts() {
    return contacts;
  }

  /** Whether this node is among the controllers that form the cluster. */
  public boolean isListed() {
    return isController() && (contacts.isEmpty() || ownContact() != null);
  }

  /** Whether this node, on finding that it has no vote, asks for one. */
  public boolean joinsByItself() {
    return isListed() || (isController() && values.get(CONTROLLER_QUORUM_AUTO_JOIN_ENABLE));
  }

  /** The name of the controllers' listener, in upper case. Only in a cluster. */
  public String controllerListener() {
    return values.get(CONTROLLER_LISTENER_NAMES).get(0).toUpperCase(Locale.ROOT);
  }

  public boolean controllerUsesTls() {
    return controllerUsesTls;
  }

  /** Where this node's controller listens. Only for a controller in a cluster. */
  public Address controllerBindAddress() {
    return requireNonNull(bindAddress);
  }

  /** Where other nodes dial this node's controller. Only for a controller in a cluster. */
  public Address controllerAddress() {
    return requireNonNull(advertisedAddress);
  }

  private @Nullable Contact ownContact() {
    for (Contact contact : contacts) {
      if (contact.nodeId() == values.get(NODE_ID)) {
        return contact;
      }
    }
    return null;
  }

  private void checkRoles(List<Listener> forClients) throws ConfigException {
    if (!isBroker() && !isController()) {
      throw invalid(PROCESS_ROLES, "use broker, controller or broker,controller");
    }
    if (isBroker() && forClients.isEmpty()) {
      throw invalid(LISTENERS, "add a listener for clients, such as PLAINTEXT://127.0.0.1:9092");
    }
    if (!isBroker() && !forClients.isEmpty()) {
      throw invalid(
          LISTENERS,
          "a node that is only a controller serves no clients. Keep only a listener that"
              + " controller.listener.names names, or add broker to process.roles");
    }
  }

  private void checkClusterId() throws ConfigException {
    String id = values.get(CLUSTER_ID).orElse("");
    boolean valid = id.length() <= MAX_CLUSTER_ID_CHARS;
    for (int i = 0; i < id.length(); i++) {
      char c = id.charAt(i);
      valid &= c <= 'z' && (Character.isLetterOrDigit(c) || "-_.+/=".indexOf(c) >= 0);
    }
    if (!valid) {
      throw invalid(CLUSTER_ID, "use at most 64 ASCII letters, digits and signs of -_.+/=");
    }
  }

  private String findInterBrokerListener(List<Listener> forClients) throws ConfigException {
    Optional<String> named = values.get(INTER_BROKER_LISTENER_NAME).filter(name -> !name.isEmpty());
    String protocol = values.get(SECURITY_INTER_BROKER_PROTOCOL);
    boolean protocolIsSet = !protocol.equals(SECURITY_INTER_BROKER_PROTOCOL.defaultValue());
    if (named.isPresent() && protocolIsSet) {
      throw invalid(
          SECURITY_INTER_BROKER_PROTOCOL, "set it or inter.broker.listener.name, not both");
    }
    String name = named.orElse(protocol).toUpperCase(Locale.ROOT);
    for (Listener listener : forClients) {
      if (listener.name().equals(name)) {
        return name;
      }
    }
    if (!isBroker()) {
      return name;
    }
    // A single node has no peer to dial, and with one listener there is nothing to choose.
    if (!protocolIsSet && (!clustered || (named.isEmpty() && forClients.size() == 1))) {
      return forClients.get(0).name();
    }
    throw ConfigException.invalid(
        (protocolIsSet ? SECURITY_INTER_BROKER_PROTOCOL : INTER_BROKER_LISTENER_NAME).name(),
        name,
        "no listener for clients has that name. Name the one at which brokers reach each other");
  }

  private void checkQuorum() throws ConfigException {
    Setting<?> setting = QuorumAddresses.settingIn(values);
    if (!isController() && contacts.isEmpty()) {
      throw invalid(setting, "a node that is only a broker needs the controllers' addresses");
    }
    if (!isController() && ownContact() != null) {
      throw invalid(
          setting,
          "it names this node, which is no controller. Change node.id or add controller to"
              + " process.roles");
    }
    if (values.get(CONTROLLER_LISTENER_NAMES).isEmpty()) {
      throw invalid(
          CONTROLLER_LISTENER_NAMES,
          "with another node in "
              + setting
              + " or beside this one, name the controllers' listener, such as CONTROLLER");
    }
    QuorumAddresses.requireDistinct(values, contacts);
  }

  private boolean usesTls(Listeners listeners) throws ConfigException {
    String protocol = listeners.controllerProtocol(controllerListener());
    if (protocol.startsWith("SASL")) {
      throw ConfigException.unsupported(
          LISTENER_SECURITY_PROTOCOL_MAP.name(),
          String.valueOf(values.text(LISTENER_SECURITY_PROTOCOL_MAP)),
          "controllers cannot log in with SASL. Map "
              + printable(controllerListener())
              + " to SSL, with which each node shows a certificate, or to PLAINTEXT");
    }
    return protocol.equals("SSL");
  }

  private Address findBindAddress(Listeners listeners) throws ConfigException {
    Address bound = listeners.boundAddress(controllerListener());
    if (bound == null || bound.port() == 0) {
      throw invalid(
          LISTENERS,
          "a controller needs a listener with a fixed port, such as "
              + printable(controllerListener())
              + "://127.0.0.1:9093");
    }
    return bound;
  }

  private Address findAdvertisedAddress(Listeners listeners) throws ConfigException {
    Contact own = ownContact();
    return own != null ? own.address() : listeners.advertisedAddress(controllerListener());
  }

  private ConfigException invalid(Setting<?> setting, String remedy) {
    return ConfigException.invalid(setting.name(), String.valueOf(values.text(setting)), remedy);
  }
}
