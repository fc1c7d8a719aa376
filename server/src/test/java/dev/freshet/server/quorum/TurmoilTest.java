package dev.freshet.server.quorum;

import static dev.freshet.server.quorum.TestCluster.eventually;
import static dev.freshet.server.quorum.TestCluster.result;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two brokers compete to append, with frequent snapshots, while one voter after another fails. */
@Tag("heavy")
final class TurmoilTest {
  private static final int FAULTS = Integer.getInteger("faults", 12);
  private static final long SEED = Long.getLong("seed", 1);

  private final Set<String> stored = ConcurrentHashMap.newKeySet();
  private final Set<String> refused = ConcurrentHashMap.newKeySet();
  private volatile boolean done;

  @Test
  void everyNodeEndsWithWhatWasAcknowledgedAndNothingThatWasRefused(@TempDir Path root)
      throws Exception {
    var random = new Random(SEED);
    try (var cluster = new TestCluster(root, 3)) {
      List<TestNode> brokers = List.of(cluster.addBroker(4), cluster.addBroker(5));
      IntStream.rangeClosed(1, 5).forEach(id -> cluster.node(id).compactsEvery = 7);
      cluster.start();
      List<Thread> writers =
          brokers.stream().map(broker -> new Thread(() -> write(broker))).toList();
      writers.forEach(Thread::start);
      try {
        for (int fault = 0; fault < FAULTS; fault++) {
          TestNode victim =
              random.nextBoolean() ? cluster.leader() : cluster.node(1 + random.nextInt(3));
          afflict(victim, fault % 4);
          eventually(
              () -> assertThat(result(brokers.get(0).quorum.describe()).observers()).hasSize(2));
          awaitProgress();
        }
      } finally {
        done = true;
        for (Thread writer : writers) {
          writer.join();
        }
      }

      long last = result(brokers.get(0).quorum.latestSequence());
      for (int id = 1; id <= 5; id++) {
        TestNode node = cluster.node(id);
        eventually(
            () -> assertThat(node.texts).hasSize((int) last).isEqualTo(brokers.get(0).texts));
      }
      Set<String> kept = Set.copyOf(brokers.get(0).texts);
      assertThat(kept).as("seed %d", SEED).hasSize((int) last);
      assertThat(stored).as("seed %d", SEED).allMatch(kept::contains);
      assertThat(refused).as("seed %d", SEED).isNotEmpty().noneMatch(kept::contains);
    }
  }

  private void afflict(TestNode victim, int kind) throws IOException {
    switch (kind) {
      case 0 -> victim.isolated = true;
      case 1 -> victim.freeze();
      case 2 -> victim.stop();
      default -> victim.wipe();
    }
    awaitProgress();
    victim.isolated = false;
    victim.thaw();
    if (kind >= 2) {
      result(victim.start());
    }
  }

  private void awaitProgress() {
    int goal = stored.size() + 40;
    eventually(() -> assertThat(stored.size()).isGreaterThan(goal));
  }

  private void write(TestNode broker) {
    for (int attempt = 0; !done; attempt++) {
      String text = broker.id + "-" + attempt;
      try {
        long next = result(broker.quorum.latestSequence()) + 1;
        (result(broker.quorum.append(next, text.getBytes(UTF_8))) ? stored : refused).add(text);
      } catch (CompletionException unknown) {
        // It may or may not be stored.
      }
    }
  }
}
