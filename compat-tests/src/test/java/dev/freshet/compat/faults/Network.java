package dev.freshet.compat.faults;

import dev.freshet.compat.harness.Finished;
import java.util.ArrayList;
import java.util.List;

/**
 * A network namespace for each node, on a bridge in the namespace of the clients. That one is
 * private too, so nothing here has a route to the world, and all of it ends with its processes.
 */
final class Network {
  /** No interface has this address, so frames for it vanish without an error. */
  private static final String NOBODY = "02:00:00:00:00:ff";

  private final int size;

  /** Only for a process that was started with {@link #enclose}. */
  Network(int size) {
    this.size = size;
    run("mount -t tmpfs tmpfs /run"); // Where ip keeps the names of namespaces.
    run("ip link set lo up");
    run("ip link add hub up type bridge");
    run("ip address add 198.18.0.254/24 dev hub");
    for (int id = 1; id <= size; id++) {
      run("ip netns add node" + id);
      run(
          "ip link add port%d up master hub type veth peer name eth0 address %s netns node%d"
              .formatted(id, hardwareAddress(id), id));
      run("ip -n node%d address add %s/24 dev eth0".formatted(id, host(id)));
      run("ip -n node%d link set eth0 up".formatted(id));
      run("ip -n node%d link set lo up".formatted(id));
    }
    heal();
  }

  /** A command that runs another in new network and mount namespaces. It needs no root. */
  static List<String> enclose(List<String> command) {
    var all = new ArrayList<>(List.of("unshare", "--map-root-user", "--net", "--mount"));
    all.addAll(command);
    return all;
  }

  static String host(int nodeId) {
    return "198.18.0." + nodeId;
  }

  /** Put before a command, this runs it on a node's host. */
  static String[] on(int nodeId) {
    return new String[] {"ip", "netns", "exec", "node" + nodeId};
  }

  /** Drops what one node sends to another. Clients still reach both. */
  void cut(int from, int to) {
    direct(from, to, NOBODY);
  }

  void heal() {
    for (int from = 1; from <= size; from++) {
      for (int to = 1; to <= size; to++) {
        if (from != to) {
          direct(from, to, hardwareAddress(to));
        }
      }
    }
  }

  private static void direct(int from, int to, String hardwareAddress) {
    run(
        "ip -n node%d neighbour replace %s lladdr %s dev eth0 nud permanent"
            .formatted(from, host(to), hardwareAddress));
  }

  private static String hardwareAddress(int nodeId) {
    return "02:00:00:00:00:%02x".formatted(nodeId);
  }

  private static void run(String command) {
    Finished.run(List.of(command.split(" ")), "").assertSuccess();
  }
}
