package dev.freshet.server.replication;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.records.RecordApis;
import dev.freshet.server.client.Peers;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Endpoint;
import dev.freshet.server.metadata.cluster.CleanStop;
import dev.freshet.server.metadata.cluster.ClusterMember;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.PartitionTools;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.partition.TransactionGate;
import dev.freshet.server.runtime.Ids;
import dev.freshet.server.runtime.SerialExecutor;
import dev.freshet.server.runtime.WorkerPool;
import dev.freshet.storage.cleanup.Compactor;
import dev.freshet.storage.disk.OpenFiles;
import dev.freshet.storage.disk.SimulatedDisk;
import dev.freshet.storage.folder.FolderException;
import dev.freshet.storage.folder.LogStore;
import dev.freshet.storage.log.Log;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

/** One broker of a {@link Cluster}: its disk, and the process that runs on it, if one does. */
final class Node {
  private static final Path FOLDER = Path.of("/");

  final int id;
  SimulatedDisk disk;
  Scheduler scheduler;
  ClusterMember member;

  /** Null until its logs are recovered. */
  Partitions partitions;

  private final Cluster cluster;
  private final Map<Integer, Api<?>> apis = new HashMap<>();
  private Uuid directory;
  private LogStore store;
  private Executor loop;

  Node(Cluster cluster, int id) {
    this.cluster = cluster;
    this.id = id;
    wipe();
  }

  /** Gives it a new, empty disk. */
  void wipe() {
    disk = new SimulatedDisk(cluster.random.nextLong());
    disk.ignoreSyncs(cluster.ignoredSyncs);
    directory = Ids.random(cluster.random);
  }

  boolean isRunning() {
    return member != null;
  }

  /** Starts the parts in the order in which a real node does. */
  void start() {
    disk.restart();
    Scheduler life = new Scheduler(cluster.clock, cluster.random);
    scheduler = life;
    loop = new SerialExecutor(life);
    member = cluster.join(id, life);
    var endpoints = Map.of("PLAINTEXT", new Endpoint("host-" + id, 9092));
    ClusterMember joining = member;
    long cleanEpoch = CleanStop.read(disk, FOLDER);
    var unused =
        joining
            .catchUp()
            .thenCompose(
                image ->
                    joining.register(endpoints, "PLAINTEXT", Map.of(directory, "/"), cleanEpoch))
            // Heartbeats of its last life that come very late can have it refused, and it exits.
            .whenComplete(
                (registered, refusal) ->
                    life.execute(refusal == null ? this::recover : this::kill));
  }

  private void recover() {
    Controller controller = member.controller();
    var tools = new PartitionTools(cluster.decompressors, scheduler, scheduler);
    try (var unusedPool = new WorkerPool("recovery", 1, cluster.fatal::add)) {
      store = new LogStore(new OpenFiles(disk, 8), List.of(FOLDER), 0);
      partitions = new Partitions(store, tools);
      Peers peers = cluster.network.peersOf(this);
      Replication.start(controller, partitions, member.epoch(), peers, peers, scheduler, scheduler);
      partitions.recover(controller.image(), unusedPool, 1);
    } catch (FolderException e) {
      assertThat(disk.isDown()).as("%s", e).isTrue();
      return;
    }
    Scheduler life = scheduler;
    var unused =
        member.disown(partitions.findLosses()).thenRun(() -> life.execute(() -> serve(tools)));
  }

  private void serve(PartitionTools tools) {
    Controller controller = member.controller();
    controller.subscribe(partitions);
    TransactionGate gate = claim -> completedFuture(TransactionGate.Verdict.of(Errors.NONE));
    for (Api<?> api :
        RecordApis.of(
            partitions, store, tools, gate, controller::image, scheduler, cluster.random)) {
      apis.put(api.key(), api);
    }
    var unused = member.serve(partitions);
  }

  /** Ends the process at once. What it had not synced is still in the page cache. */
  void kill() {
    scheduler.end();
    disk.kill();
    try {
      member.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (store != null) {
      store.close();
    }
    member = null;
    partitions = null;
    store = null;
    apis.clear();
  }

  void cutPower() {
    kill();
    disk.cutPower();
  }

  /** Hands leadership over, and ends a little later. */
  void stop() {
    Scheduler life = scheduler;
    var unused = member.stop().thenRun(() -> life.execute(this::finishStopping));
  }

  private void finishStopping() {
    try {
      if (partitions != null && partitions.all().stream().allMatch(each -> each.log().isOnline())) {
        for (Partition partition : partitions.all()) {
          partition.log().checkpoint();
        }
        store.writeCheckpoints();
        CleanStop.write(disk, FOLDER, member.epoch());
      }
    } catch (IOException e) {
      assertThat(disk.isDown()).as("%s", e).isTrue();
    }
    kill();
  }

  /** Checkpoints one log, applies its retention, compacts it, and removes what was discarded. */
  void keepUp(Partition partition) throws IOException {
    Log log = partition.log();
    long nowMs = cluster.clock.wallMs();
    log.checkpoint();
    store.writeCheckpoints();
    partition.settings().retention().applyTo(log, nowMs);
    if (partition.settings().compaction() != null) {
      log.roll();
      new Compactor(log, cluster.decompressors)
          .compactIfDue(partition.settings().compaction(), 10_000, sizeBytes -> {}, nowMs);
    }
    store.purge();
  }

  /** Has a request handled, as if it had come on a connection of its own. */
  @SuppressWarnings("unchecked") // The row of a request's key handles that kind of request.
  CompletableFuture<ApiMessage> handle(ApiMessage request, int version) {
    var answer = new CompletableFuture<ApiMessage>();
    var api = (Api<ApiMessage>) apis.get((int) request.apiKey());
    if (api == null) {
      return CompletableFuture.failedFuture(new IOException("node " + id + " does not listen"));
    }
    var call = new PlainCall((short) version, loop);
    loop.execute(
        () -> {
          var unused =
              api.handler()
                  .handle(call, request)
                  .thenAccept(answer::complete)
                  .exceptionally(
                      failure -> {
                        cluster.fatal.add(failure);
                        return null;
                      });
        });
    return answer;
  }
}
