package dev.freshet.testkit.isolation;

import dev.freshet.testkit.Freshet;
import dev.freshet.testkit.Node;
import dev.freshet.testkit.User;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Starts and stops brokers, in all the ways that they can end, and prints how that changed the JVM.
 * The arguments are the number of nodes and of starts.
 */
public final class Cycles {
  static final String LAST_LINE = "The JVM is still running.";

  /** Netty's one shared thread ends a second after its last task. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private Cycles() {}

  public static void main(String[] args) throws Exception {
    int nodes = Integer.parseInt(args[0]);
    SocketChannel.open().close(); // The JDK keeps a socket from its first use of one.
    JvmState.now(); // So does looking leave its traces.
    Set<String> before = JvmState.now();

    failToStart(nodes);
    try (var secured =
        Freshet.builder().nodes(nodes).secure(User.named("shop").reads("*")).start()) {
      secured.node(1).crash();
      secured.node(1).restart();
      secured.node(1).isolate();
    }
    for (int left = Integer.parseInt(args[1]); left > 0; left--) {
      useAndClose(Freshet.builder().nodes(nodes).topic("orders", 3).start());
    }

    Instant deadline = Instant.now().plus(PATIENCE);
    while (!JvmState.now().equals(before) && Instant.now().isBefore(deadline)) {
      Thread.sleep(50);
    }
    printMissing("Gone: ", before, JvmState.now());
    printMissing("New: ", JvmState.now(), before);
    System.out.println(LAST_LINE);
  }

  private static void failToStart(int nodes) throws IOException {
    try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Freshet.builder().nodes(nodes).port(taken.getLocalPort()).start().close();
      System.out.println("It started on a port that is taken.");
    } catch (IllegalStateException expected) {
      // What matters is what it leaves.
    }
  }

  /** Closes it under connected clients. */
  private static void useAndClose(Freshet broker) throws IOException {
    List<Socket> clients = new ArrayList<>();
    try (broker) {
      for (Node node : broker.nodes()) {
        clients.add(new Socket(InetAddress.getLoopbackAddress(), node.port()));
      }
      broker.awaitRecords("orders", 0);
    }
    for (Socket client : clients) {
      client.close();
    }
  }

  private static void printMissing(String label, Set<String> lines, Set<String> from) {
    var missing = new TreeSet<>(lines);
    missing.removeAll(from);
    missing.forEach(line -> System.out.println(label + line));
  }
}
