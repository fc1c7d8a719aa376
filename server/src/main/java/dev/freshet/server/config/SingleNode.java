package dev.freshet.server.config;

import static dev.freshet.server.config.BrokerSettings.CONTROLLER_QUORUM_BOOTSTRAP_SERVERS;
import static dev.freshet.server.config.BrokerSettings.CONTROLLER_QUORUM_VOTERS;
import static dev.freshet.server.config.BrokerSettings.NODE_ID;
import static dev.freshet.server.config.BrokerSettings.PROCESS_ROLES;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.List;

/**
 * Refuses the settings of a node that expects others. Started alone, each such node would become a
 * cluster of its own, while its owner believed the data replicated.
 */
final class SingleNode {
  private SingleNode() {}

  static void check(Values values, List<Address> ownController) throws ConfigException {
    if (values.get(PROCESS_ROLES).size() != 2) {
      throw refusal(values, PROCESS_ROLES, "Use broker,controller");
    }
    int nodeId = values.get(NODE_ID);
    for (String voter : values.get(CONTROLLER_QUORUM_VOTERS)) {
      int at = voter.indexOf('@');
      Integer id = at < 0 ? null : NODE_ID.parseStored(voter.substring(0, at));
      if (id == null || Address.parse(voter.substring(at + 1)) == null) {
        throw ConfigException.invalid(
            CONTROLLER_QUORUM_VOTERS.name(), voter, "write each voter as id@host:port");
      }
      if (id != nodeId) {
        throw refusal(
            values, CONTROLLER_QUORUM_VOTERS, "Remove the setting or name only node " + nodeId);
      }
    }
    for (String server : values.get(CONTROLLER_QUORUM_BOOTSTRAP_SERVERS)) {
      Address address = Address.parse(server);
      if (address == null) {
        throw ConfigException.invalid(
            CONTROLLER_QUORUM_BOOTSTRAP_SERVERS.name(), server, "write each server as host:port");
      }
      if (!isAmong(address, ownController)) {
        throw refusal(
            values,
            CONTROLLER_QUORUM_BOOTSTRAP_SERVERS,
            "Remove the setting or name only this node's controller listener");
      }
    }
  }

  private static boolean isAmong(Address address, List<Address> own) {
    boolean samePort = false;
    for (Address candidate : own) {
      if (candidate.port() == address.port()) {
        if (candidate.host().equalsIgnoreCase(address.host())) {
          return true;
        }
        samePort = true;
      }
    }
    return samePort && isThisMachine(address.host());
  }

  private static boolean isThisMachine(String host) {
    try {
      InetAddress address = InetAddress.getByName(host);
      return address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null;
    } catch (IOException e) {
      return false;
    }
  }

  private static ConfigException refusal(Values values, Setting<?> setting, String remedy) {
    return ConfigException.unsupported(
        setting.name(),
        String.valueOf(values.text(setting)),
        "that needs another node, and Freshet runs as a single one. " + remedy);
  }
}
