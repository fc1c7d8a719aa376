package dev.freshet.server.config;

import static dev.freshet.server.config.BrokerSettings.NODE_ID;
import static dev.freshet.server.config.ClusterSettings.CONTROLLER_QUORUM_BOOTSTRAP_SERVERS;
import static dev.freshet.server.config.ClusterSettings.CONTROLLER_QUORUM_VOTERS;

import dev.freshet.server.config.ClusterConfig.Contact;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.List;

/** Reads the list of controllers, from whichever of its two settings is given. */
final class QuorumAddresses {
  private QuorumAddresses() {}

  /**
   * @param own the addresses that this node's listeners give to its controller, by which it
   *     recognises itself among bootstrap servers
   */
  static List<Contact> parse(Values values, List<Address> own) throws ConfigException {
    var contacts = new ArrayList<Contact>();
    for (String voter : values.get(CONTROLLER_QUORUM_VOTERS)) {
      int at = voter.indexOf('@');
      Integer id = at < 0 ? null : NODE_ID.parseStored(voter.substring(0, at));
      Address address = Address.parse(voter.substring(at + 1));
      if (id == null || address == null) {
        throw ConfigException.invalid(
            CONTROLLER_QUORUM_VOTERS.name(), voter, "write each voter as id@host:port");
      }
      contacts.add(new Contact(id, address));
    }
    boolean hasVoters = !contacts.isEmpty();
    for (String server : values.get(CONTROLLER_QUORUM_BOOTSTRAP_SERVERS)) {
      Address address = Address.parse(server);
      if (address == null) {
        throw ConfigException.invalid(
            CONTROLLER_QUORUM_BOOTSTRAP_SERVERS.name(), server, "write each server as host:port");
      }
      if (!hasVoters) {
        int id = isAmong(address, own) ? values.get(NODE_ID) : Contact.UNKNOWN_ID;
        contacts.add(new Contact(id, address));
      }
    }
    return List.copyOf(contacts);
  }

  /** Fails unless each contact is a node of its own that others can dial. */
  static void requireDistinct(Values values, List<Contact> contacts) throws ConfigException {
    Setting<?> setting = settingIn(values);
    for (int i = 0; i < contacts.size(); i++) {
      Contact contact = contacts.get(i);
      String remedy = null;
      if (contact.address().isWildcard() || contact.address().port() == 0) {
        remedy = "give each controller a host and a port that the other nodes can dial";
      }
      for (Contact earlier : contacts.subList(0, i)) {
        if (earlier.address().equals(contact.address())
            || (earlier.nodeId() == contact.nodeId() && contact.nodeId() != Contact.UNKNOWN_ID)) {
          remedy = "name each controller once, with an id and an address of its own";
        }
      }
      if (remedy != null) {
        throw ConfigException.invalid(setting.name(), String.valueOf(values.text(setting)), remedy);
      }
    }
  }

  /** The setting that lists the controllers. */
  static Setting<?> settingIn(Values values) {
    return values.get(CONTROLLER_QUORUM_VOTERS).isEmpty()
            && !values.get(CONTROLLER_QUORUM_BOOTSTRAP_SERVERS).isEmpty()
        ? CONTROLLER_QUORUM_BOOTSTRAP_SERVERS
        : CONTROLLER_QUORUM_VOTERS;
  }

  private static boolean isAmong(Address address, List<Address> own) {
    for (Address candidate : own) {
      if (candidate.port() == address.port() && candidate.host().equalsIgnoreCase(address.host())) {
        return true;
      }
    }
    for (Address candidate : own) {
      if (candidate.port() == address.port() && leadsTo(address.host(), candidate)) {
        return true;
      }
    }
    return false;
  }

  private static boolean leadsTo(String host, Address listener) {
    try {
      InetAddress address = InetAddress.getByName(host);
      return listener.isWildcard()
          ? address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null
          : address.equals(InetAddress.getByName(listener.host()));
    } catch (IOException e) {
      return false;
    }
  }
}
