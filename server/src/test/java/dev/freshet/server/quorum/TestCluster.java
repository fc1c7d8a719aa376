package dev.freshet.server.quorum;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.quorum.QuorumStatus.Replica;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** Nodes in this JVM that talk over loopback. The first so many are the listed controllers. */
public final class TestCluster implements AutoCloseable {
  static final long PATIENCE_SECONDS = 60;

  final List<Throwable> fatal = new CopyOnWriteArrayList<>();
  private final List<TestNode> nodes = new CopyOnWriteArrayList<>();
  private final Path root;
  private final String voters;

  TestCluster(Path root, int controllers) {
    this.root = root;
    List<String> addresses =
        Stream.generate(() -> "127.0.0.1:" + freePort()).distinct().limit(controllers).toList();
    voters =
        IntStream.range(0, controllers)
            .mapToObj(index -> (index + 1) + "@" + addresses.get(index))
            .collect(Collectors.joining(","));
    for (String address : addresses) {
      add(nodes.size() + 1, "controller", "C://" + address);
    }
  }

  /** Below the range from which connections take their own ports, so it stays free. */
  public static int freePort() {
    while (true) {
      int port = ThreadLocalRandom.current().nextInt(10_000, 20_000);
      try (var probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return probe.getLocalPort();
      } catch (IOException e) {
        // Taken.
      }
    }
  }

  static <T> T result(CompletableFuture<T> future) {
    return future.copy().orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS).join();
  }

  static void eventually(ThrowingRunnable assertions) {
    Awaitility.await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(PATIENCE_SECONDS))
        .ignoreExceptions()
        .untilAsserted(assertions);
  }

  TestNode addBroker(int id) {
    return add(id, "broker", "PLAINTEXT://127.0.0.1:0");
  }

  /** One that the settings do not list. */
  TestNode addController(int id) {
    return add(id, "controller", "C://127.0.0.1:" + freePort());
  }

  private TestNode add(int id, String role, String listener) {
    var node = new TestNode(this, id, root.resolve("node-" + nodes.size()));
    node.settings.putAll(
        Map.of(
            "node.id", Integer.toString(id),
            "process.roles", role,
            "listeners", listener,
            "controller.listener.names", "C",
            "controller.quorum.voters", voters));
    nodes.add(node);
    return node;
  }

  TestNode node(int id) {
    return nodes.stream().filter(node -> node.id == id).findFirst().orElseThrow();
  }

  boolean carries(int from, int to) {
    return nodes.stream().noneMatch(node -> node.isolated && (node.id == from || node.id == to));
  }

  /** Starts every node. */
  TestCluster start() {
    nodes.stream().map(TestNode::start).toList().forEach(TestCluster::result);
    return this;
  }

  /** Waits for a leader other than those given. */
  TestNode leader(TestNode... excepted) {
    var found = new AtomicReference<TestNode>();
    eventually(
        () ->
            found.set(
                nodes.stream()
                    .filter(node -> node.leads && !List.of(excepted).contains(node))
                    .findAny()
                    .orElseThrow()));
    return found.get();
  }

  /** The listed controllers but one. */
  List<TestNode> votersBut(TestNode one) {
    return nodes.stream().filter(node -> node != one && voters.contains(node.id + "@")).toList();
  }

  static List<Replica> votersSeenBy(TestNode node) {
    return result(node.quorum.describe()).voters();
  }

  void stop() {
    nodes.forEach(TestNode::thaw);
    nodes.forEach(TestNode::stop);
  }

  @Override
  public void close() {
    stop();
    assertThat(fatal).isEmpty();
  }
}
