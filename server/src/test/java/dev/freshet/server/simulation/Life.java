package dev.freshet.server.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Endpoint;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.PartitionTools;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.runtime.HeapBudget;
import dev.freshet.server.runtime.Ids;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.server.runtime.WorkerPool;
import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.disk.OpenFiles;
import dev.freshet.storage.disk.SimulatedDisk;
import dev.freshet.storage.folder.FolderClaim;
import dev.freshet.storage.folder.FolderException;
import dev.freshet.storage.folder.LogStore;
import dev.freshet.storage.log.Log;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.common.Uuid;

/** One process of a broker, from its start to its crash, without the network or any thread. */
final class Life implements AutoCloseable {
  final Tasks tasks;
  final ManualClock clock = new ManualClock();
  Controller controller;
  LogStore store;
  Partitions partitions;
  GroupCoordinator groups;

  private final Random random;
  private final List<Throwable> fatal = new ArrayList<>();
  private FolderClaim claim;

  Life(Random random) {
    this.random = random;
    tasks = new Tasks(random);
  }

  /** Starts the parts in the order in which {@code Broker} does. It must be closed in any case. */
  void start(SimulatedDisk disk, BrokerConfig config, Decompressors decompressors)
      throws FolderException, StartupException {
    claim = FolderClaim.take(disk, config.logDirs());
    Path metadata = config.metadataLogDir().resolve("__freshet_metadata");
    controller = Controller.open(disk, metadata, config, "cluster", tasks, random);
    requireKnownFolders(config);
    claim.format("cluster", config.nodeId(), unlabelled -> Ids.random(random).toString());
    store = new LogStore(new OpenFiles(disk, 1 << random.nextInt(8)), config.logDirs(), 4096);
    partitions = new Partitions(store, new PartitionTools(decompressors, tasks, clock));
    try (var unusedPool = new WorkerPool("recovery", 1, fatal::add)) {
      partitions.recover(controller.image(), unusedPool, 1);
    }
    controller.subscribe(partitions);
    var environment =
        new Environment(clock, tasks, List.of(), fatal::add, new HeapBudget(Long.MAX_VALUE));
    groups = GroupCoordinator.start(controller, partitions, environment, random, null);
    var endpoints = Map.of("PLAINTEXT", new Endpoint("localhost", 9092));
    tasks.finish(controller.registerBroker(config.nodeId(), endpoints, null, folders()));
    tasks.finish(controller.ensureInternalTopic(TopicNames.CONSUMER_OFFSETS));
  }

  private void requireKnownFolders(BrokerConfig config) {
    BrokerImage before = controller.image().broker(config.nodeId());
    if (before != null) {
      assertThat(folders()).as("data folders").isEqualTo(before.directories());
    }
  }

  private Map<Uuid, String> folders() {
    Map<Uuid, String> paths = new HashMap<>();
    claim
        .identities()
        .forEach((path, label) -> paths.put(Uuid.fromString(label.directoryId()), path.toString()));
    return paths;
  }

  /** In an order that depends on the seed alone. */
  List<Log> logs() {
    return partitions.all().stream()
        .map(Partition::log)
        .sorted(Comparator.comparing(log -> log.id().name()))
        .toList();
  }

  @Override
  public void close() throws IOException {
    if (groups != null) {
      groups.close();
    }
    if (store != null) {
      store.close();
    }
    if (controller != null) {
      controller.close();
    }
    if (claim != null) {
      claim.close();
    }
    assertThat(fatal).as("broken invariants").isEmpty();
  }
}
