package dev.freshet.storage.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.check.LogCheck;
import dev.freshet.storage.cleanup.CompactionPolicy;
import dev.freshet.storage.disk.OpenFiles;
import dev.freshet.storage.disk.SimulatedDisk;
import dev.freshet.storage.folder.FolderClaim;
import dev.freshet.storage.folder.FolderException;
import dev.freshet.storage.folder.LogStore;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogConfig;
import dev.freshet.storage.log.LogId;
import dev.freshet.storage.segment.SegmentFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One seeded run of random work and faults on a {@link LogStore}, on one thread. The models and the
 * ids of deleted topics stand in for the metadata, which no fault touches here.
 */
final class StorageSimulation {
  private static final int STEPS = 250;
  private static final int RESERVE_BYTES = 4096;

  private final World world;
  private final Random random;
  private final SimulatedDisk disk;
  private final FaultPlan faults;
  private final Choices steps;
  private final List<Path> folders = new ArrayList<>();
  private final int logCount;

  private final List<LogModel> models = new ArrayList<>();
  private final Set<String> deletedTopicIds = new HashSet<>();
  private int topicsCreated;

  private final List<LogDriver> drivers = new ArrayList<>();
  private FolderClaim claim;
  private LogStore store;

  StorageSimulation(World world) {
    this.world = world;
    random = world.random;
    disk = world.disk;
    faults = new FaultPlan(disk, random);
    logCount = 1 + random.nextInt(3);
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      folders.add(Path.of("/mount" + left, "data"));
    }
    steps = new Choices(random);
    onOneLog("append", 25, LogDriver::append);
    if (random.nextInt(4) > 0) {
      onOneLog("append in a transaction", 12, LogDriver::appendInTransaction);
      onOneLog("end a transaction", 16, LogDriver::endTransaction);
    }
    onOneLog("retry", 2, LogDriver::retry);
    onOneLog("sync", 8, LogDriver::sync);
    onOneLog("commit unsynced", 2, LogDriver::commitUnsynced);
    onOneLog("checkpoint", 4, LogDriver::checkpoint);
    onOneLog("roll", 3, driver -> driver.log.roll());
    onOneLog("advance the start", 1, LogDriver::advanceStart);
    onOneLog("retain", 2, LogDriver::retain);
    onOneLog("compact", 5, LogDriver::compact);
    onOneLog("audit", 1, LogDriver::audit);
    onOneLog("re-create", 1, this::recreate);
    steps.add("write checkpoints", 3, this::writeCheckpoints);
    steps.add("purge", 1, this::purge);
    steps.add("new leader epoch", 1, () -> world.leaderEpoch++);
    steps.add("crash", 1, faults::crash);
    faults.addTo(steps);
  }

  private interface LogStep {
    void run(LogDriver driver) throws IOException;
  }

  private void onOneLog(String name, int weight, LogStep step) {
    steps.add(
        name,
        weight,
        () -> {
          LogDriver driver = Choices.oneOf(random, drivers);
          Choices.note("  " + driver.model.id.name() + " ends at " + driver.model.endOffset());
          step.run(driver);
        });
  }

  void run() throws Exception {
    recover();
    while (drivers.size() < logCount) {
      create("topic" + drivers.size());
    }
    for (int step = 0; step < STEPS; step++) {
      world.letTimePass();
      takeStep();
    }
    restart();
    purge();
    restart();
    for (Path folder : folders) {
      assertThat(disk.list(folder)).noneMatch(name -> name.endsWith("-delete"));
    }
    checkStopped();
    disk.close();
  }

  private void takeStep() throws Exception {
    faults.attempt(steps);
    if (faults.needRestart(drivers.stream().map(driver -> driver.log).toList())) {
      restart();
    }
  }

  private void create(String topic) {
    LogId id = new LogId(topic, 0, String.format("%022d", ++topicsCreated));
    LogConfig config =
        new LogConfig(
            512 << random.nextInt(6),
            random.nextBoolean() ? 1000 : Long.MAX_VALUE,
            random.nextInt(100),
            random.nextInt(4) == 0 ? 60 : 1 << 20,
            random.nextInt(400),
            random.nextBoolean(),
            false);
    CompactionPolicy compaction =
        new CompactionPolicy(
            random.nextInt(1000),
            random.nextInt(2) * 300L,
            random.nextBoolean() ? 800 : Long.MAX_VALUE,
            random.nextInt(2) * 0.3);
    LogModel model = new LogModel(id, config, random.nextInt(3) == 0 ? null : compaction);
    models.add(model);
    drivers.add(new LogDriver(store.create(id, config), model, world));
  }

  private void recreate(LogDriver driver) {
    models.remove(driver.model);
    drivers.remove(driver);
    deletedTopicIds.add(driver.model.id.topicId());
    store.delete(driver.log);
    create(driver.model.id.topic());
  }

  /** Once their ids are forgotten, a deleted log that came back would stop the next start. */
  private void purge() throws IOException {
    store.purge();
    deletedTopicIds.clear();
  }

  private void writeCheckpoints() throws IOException {
    store.writeCheckpoints();
    for (LogDriver driver : drivers) {
      driver.model.firmStartOffset = driver.log.startOffset();
    }
  }

  private void restart() throws Exception {
    faults.crash();
    recover();
  }

  /** Starts until no fault strikes the start itself, then checks every log. */
  private void recover() throws Exception {
    while (!faults.tryStart(random.nextInt(3) == 0, this::close, this::open)) {
      faults.crash();
    }
    boolean cacheSurvived = !faults.excusesLossOfUnsyncedBytes();
    faults.recovered();
    world.leaderEpoch += random.nextInt(2);
    for (LogDriver driver : drivers) {
      driver.auditRecovery(cacheSurvived);
    }
    if (random.nextInt(3) == 0) {
      // The audit has loaded every segment, which the next steps should sometimes have to do.
      close();
      open();
    }
  }

  private void open() throws FolderException, IOException {
    claim = FolderClaim.take(disk, folders);
    claim.format("cluster", 1, unlabelled -> "folder" + random.nextLong());
    if (random.nextInt(5) == 0 && !models.isEmpty()) {
      deleteIndexes(Choices.oneOf(random, models).id);
    }
    OpenFiles files = new OpenFiles(disk, random.nextBoolean() ? 1 + random.nextInt(4) : 1000);
    store = new LogStore(files, folders, RESERVE_BYTES);
    store.reconcile(
        models.stream().map(model -> model.id).collect(Collectors.toSet()),
        id -> deletedTopicIds.contains(id.topicId()));
    for (LogModel model : models) {
      drivers.add(new LogDriver(store.open(model.id, model.config, world.nowMs()), model, world));
    }
  }

  /** As an operator would. An abort index is missed only along with its segment's other indexes. */
  private void deleteIndexes(LogId id) throws IOException {
    for (Path folder : folders) {
      Path directory = folder.resolve(id.name());
      List<String> names = disk.exists(directory) ? disk.list(directory) : List.of();
      for (long offset : SegmentFile.LOG.offsetsIn(names)) {
        if (random.nextBoolean()) {
          SegmentFile kind =
              random.nextBoolean() ? SegmentFile.OFFSET_INDEX : SegmentFile.TIME_INDEX;
          Choices.note("  delete " + kind.in(directory, offset));
          disk.delete(kind.in(directory, offset));
          disk.syncDirectory(directory);
          disk.delete(SegmentFile.ABORT_INDEX.in(directory, offset));
        }
      }
    }
  }

  /** What crashes leave behind must not look like damage to {@code freshet check}. */
  private void checkStopped() throws IOException {
    List<Log> logs = drivers.stream().map(driver -> driver.log).toList();
    for (Log log : logs) {
      log.checkpoint();
    }
    close();
    var findings = new Findings();
    for (Log log : logs) {
      new LogCheck(store.files(), world.decompressors, false, false, findings)
          .check(log.home().path(), log.id(), log.marks());
    }
    assertThat(findings.damage).isEmpty();
  }

  private void close() {
    drivers.clear();
    if (store != null) {
      store.close();
    }
    if (claim != null) {
      claim.close();
    }
  }
}
