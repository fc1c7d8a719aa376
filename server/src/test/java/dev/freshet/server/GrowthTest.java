package dev.freshet.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.quorum.TestCluster;
import dev.freshet.server.quorum.WatchedDisk;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.server.runtime.SystemClock;
import dev.freshet.storage.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A single node's folder becomes a cluster's at one moment, and never goes back. */
final class GrowthTest {
  private static final Set<String> WRITES =
      Set.of("createDirectory", "create", "rename", "syncDirectory");

  @TempDir Path folder;
  private final List<Throwable> fatal = new CopyOnWriteArrayList<>();
  private final int controllerPort = TestCluster.freePort();

  @Test
  void anImportThatBreaksOffAnywhereLosesNothing() throws Exception {
    List<String> topics = new ArrayList<>();
    boolean single = true;
    int step = 0;
    for (; single; step++) {
      String topic = "before-step-" + step;
      try (Broker alone = Broker.start(config(false, topic), fatal::add)) {
        topics.add(topic);
      } catch (StartupException e) {
        assertThat(e).hasMessageContaining("belongs to a cluster");
        single = false;
      }
      try (var clock = new SystemClock()) {
        Disk disk = failingAfter(single ? step : 0);
        assertThatThrownBy(() -> Broker.start(config(true, ""), disk, clock, fatal::add).close())
            .hasMessageContaining("the power went");
      }
    }

    try (Broker grown = Broker.start(config(true, "grown"), fatal::add);
        Admin admin =
            Admin.create(Map.of("bootstrap.servers", "127.0.0.1:" + grown.address().getPort()))) {
      assertThat(admin.listTopics().names().get()).containsAll(topics).hasSize(topics.size() + 1);
    }
    assertThat(step).isGreaterThan(8);
    assertThat(folder.resolve("__freshet_metadata/metadata.log")).doesNotExist();
    assertThatThrownBy(() -> Broker.start(config(false, ""), fatal::add))
        .hasMessageContainingAll("belongs to a cluster", "controller.quorum.voters");
    assertThat(fatal).isEmpty();
  }

  @Test
  void aSingleNodeTakesTheConfiguredClusterIdAndRefusesAnother() throws Exception {
    Map<String, String> settings = settings(false, "");
    settings.put("freshet.cluster.id", "first");
    Broker.start(BrokerConfig.parse(settings), fatal::add).close();

    settings.put("freshet.cluster.id", "second");
    assertThatThrownBy(() -> Broker.start(BrokerConfig.parse(settings), fatal::add))
        .hasMessageContaining(
            "belongs to cluster first, but CLUSTER_ID or freshet.cluster.id is second");
  }

  private BrokerConfig config(boolean clustered, String topic) throws Exception {
    return BrokerConfig.parse(settings(clustered, topic));
  }

  private Map<String, String> settings(boolean clustered, String topic) {
    return new HashMap<>(
        Map.of(
            "listeners",
            "PLAINTEXT://127.0.0.1:0,C://127.0.0.1:" + controllerPort,
            "controller.listener.names",
            "C",
            "log.dirs",
            folder.toString(),
            "freshet.initial.topics",
            topic.isEmpty() ? "" : topic + ":1:1",
            "freshet.quorum.enable",
            Boolean.toString(clustered)));
  }

  private static Disk failingAfter(int writes) {
    var left = new AtomicInteger(writes);
    return WatchedDisk.with(
        (operation, path) -> {
          if (WRITES.contains(operation) && left.getAndDecrement() <= 0) {
            throw new IOException("the power went");
          }
        });
  }
}
