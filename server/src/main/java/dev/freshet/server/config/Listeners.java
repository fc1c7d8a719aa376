package dev.freshet.server.config;

import static dev.freshet.server.config.BrokerSettings.ADVERTISED_LISTENERS;
import static dev.freshet.server.config.BrokerSettings.CONTROLLER_LISTENER_NAMES;
import static dev.freshet.server.config.BrokerSettings.LISTENERS;
import static dev.freshet.server.config.BrokerSettings.LISTENER_SECURITY_PROTOCOL_MAP;
import static dev.freshet.server.config.ConfigException.printable;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes sense of the four settings that together describe a node's listeners. */
final class Listeners {
  private final Values values;
  private final Map<String, Address> bound;
  private final Map<String, Address> advertised;
  private final Map<String, SecurityProtocol> protocols;
  private final Set<String> controllerNames = new HashSet<>();

  Listeners(Values values) throws ConfigException {
    this.values = values;
    bound = byName(LISTENERS, values.get(LISTENERS));
    advertised = byName(ADVERTISED_LISTENERS, values.get(ADVERTISED_LISTENERS).orElse(List.of()));
    protocols = SecurityProtocol.byListener(values);
    for (String name : values.get(CONTROLLER_LISTENER_NAMES)) {
      controllerNames.add(name.toUpperCase(Locale.ROOT));
    }
  }

  /** The listeners to bind: all but the controller's. */
  List<Listener> forClients() throws ConfigException {
    for (String name : advertised.keySet()) {
      if (!bound.containsKey(name) && !controllerNames.contains(name)) {
        throw invalid(
            ADVERTISED_LISTENERS, "add " + printable(name) + " to listeners or remove it");
      }
    }
    var listeners = new ArrayList<Listener>();
    for (Map.Entry<String, Address> entry : bound.entrySet()) {
      String name = entry.getKey();
      if (!controllerNames.contains(name)) {
        requireProtocol(name);
        requireOwnPort(entry.getValue(), listeners);
        listeners.add(listener(name, entry.getValue()));
      }
    }
    return List.copyOf(listeners);
  }

  /** Every address that this node's settings give to its controller. */
  List<Address> ofController() {
    var addresses = new ArrayList<Address>();
    for (String name : controllerNames) {
      for (Map<String, Address> source : List.of(bound, advertised)) {
        Address address = source.get(name);
        if (address != null) {
          addresses.add(address);
        }
      }
    }
    return addresses;
  }

  @Nullable Address boundAddress(String name) {
    return bound.get(name);
  }

  /** Where others dial a listener that is bound. */
  Address advertisedAddress(String name) throws ConfigException {
    Listener listener = listener(name, Objects.requireNonNull(bound.get(name)));
    return new Address(listener.advertisedHost(), listener.advertisedPort());
  }

  /** As in Kafka, it needs no entry in the map unless another listener is secured. */
  String controllerProtocol(String name) throws ConfigException {
    for (String other : bound.keySet()) {
      if (!protocols.containsKey(name) && protocolOf(other) != SecurityProtocol.PLAINTEXT) {
        throw invalid(
            LISTENER_SECURITY_PROTOCOL_MAP,
            "add " + printable(name) + ":SSL, or :PLAINTEXT to leave the controllers open");
      }
    }
    return protocolOf(name).name();
  }

  SecurityProtocol protocolOf(String name) {
    return protocols.getOrDefault(name, SecurityProtocol.PLAINTEXT);
  }

  /** Whether keys with this name in their prefix have any use. HTTP is the HTTP side's name. */
  boolean isPrefixName(String lowerCaseName) {
    String name = lowerCaseName.toUpperCase(Locale.ROOT);
    return lowerCaseName.equals(name.toLowerCase(Locale.ROOT))
        && (bound.containsKey(name) || controllerNames.contains(name) || name.equals("HTTP"));
  }

  private Listener listener(String name, Address own) throws ConfigException {
    Address told = advertised.getOrDefault(name, own);
    if (advertised.containsKey(name) && told.isWildcard() && !told.host().isEmpty()) {
      throw invalid(
          ADVERTISED_LISTENERS,
          "clients cannot connect to " + told.host() + ". Use a name or address that they reach");
    }
    String host = told.isWildcard() ? machineName() : told.host();
    return new Listener(name, own.host(), own.port(), host, told.port());
  }

  private String machineName() throws ConfigException {
    try {
      return InetAddress.getLocalHost().getCanonicalHostName();
    } catch (UnknownHostException e) {
      throw invalid(
          LISTENERS, "this machine's name does not resolve. Give a host in advertised.listeners");
    }
  }

  private void requireProtocol(String name) throws ConfigException {
    if (!protocols.containsKey(name)) {
      throw invalid(
          LISTENERS,
          "a listener has no protocol. Add "
              + printable(name)
              + ":PLAINTEXT to listener.security.protocol.map, or its name to controller.listener.names");
    }
  }

  /** Two listeners may share a port only on different addresses, such as one IPv4 and one IPv6. */
  private void requireOwnPort(Address address, List<Listener> earlier) throws ConfigException {
    for (Listener other : earlier) {
      if (address.port() != 0
          && address.port() == other.port()
          && (address.host().equals(other.host())
              || address.host().isEmpty()
              || other.host().isEmpty())) {
        throw invalid(LISTENERS, "port " + address.port() + " is used twice. Change one of them");
      }
    }
  }

  private Map<String, Address> byName(Setting<?> setting, List<String> items)
      throws ConfigException {
    var addresses = new LinkedHashMap<String, Address>();
    for (String item : items) {
      int separator = item.indexOf("://");
      Address address = separator < 1 ? null : Address.parse(item.substring(separator + 3));
      if (address == null) {
        throw invalid(
            setting, "write each as NAME://host:port, such as PLAINTEXT://127.0.0.1:9092");
      }
      if (addresses.put(item.substring(0, separator).toUpperCase(Locale.ROOT), address) != null) {
        throw invalid(setting, "give each listener a name of its own");
      }
    }
    return addresses;
  }

  private ConfigException invalid(Setting<?> setting, String remedy) {
    return ConfigException.invalid(setting.name(), String.valueOf(values.text(setting)), remedy);
  }
}
