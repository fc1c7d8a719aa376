package dev.freshet.server.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.cleanup.CompactionPolicy;
import dev.freshet.storage.cleanup.Compactor;
import dev.freshet.storage.disk.SimulatedDisk;
import dev.freshet.storage.folder.FolderException;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.simulation.Choices;
import dev.freshet.storage.simulation.FaultPlan;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import org.apache.kafka.common.Uuid;

/**
 * One seeded run of the controller, the partitions and the group coordinator on a failing disk.
 * Requests overlap, and the work that they cause is done a few tasks at a time, in any order.
 */
final class BrokerSimulation {
  private static final int STEPS = 250;

  private final Random random;
  private final SimulatedDisk disk;
  private final Decompressors decompressors;
  private final FaultPlan faults;
  private final Choices steps;
  private final List<Workload> workloads;
  private final BrokerConfig config;
  private Life life;

  BrokerSimulation(long seed, Decompressors decompressors) throws ConfigException {
    this.decompressors = decompressors;
    random = new Random(new SplittableRandom(seed).nextLong());
    disk = new SimulatedDisk(random.nextLong());
    faults = new FaultPlan(disk, random);
    config =
        BrokerConfig.parse(
            Map.of(
                "log.dirs",
                random.nextBoolean() ? "/a/data" : "/a/data,/b/data",
                "offsets.topic.num.partitions",
                "2"));
    workloads =
        List.of(new TopicWorkload(random), new RecordWorkload(random), new OffsetWorkload(random));
    steps = new Choices(random);
    workloads.forEach(workload -> workload.addTo(steps, () -> life));
    steps.add("run tasks", 25, () -> life.tasks.runAtMost(random.nextInt(12)));
    steps.add("let time pass", 2, () -> life.clock.advance(random.nextInt(2000)));
    steps.add("checkpoint", 2, this::checkpoint);
    steps.add("compact offsets", 3, this::compactOffsets);
    steps.add("purge", 2, this::purge);
    steps.add("crash", 1, faults::crash);
    faults.addTo(steps);
  }

  SimulatedDisk disk() {
    return disk;
  }

  void run() throws Exception {
    recover();
    for (int step = 0; step < STEPS; step++) {
      takeStep();
    }
    faults.crash();
    recover();
    life.close();
    disk.close();
  }

  private void takeStep() throws Exception {
    faults.attempt(steps);
    if (faults.needRestart(life.logs())) {
      faults.crash();
      recover();
    }
  }

  private void checkpoint() throws IOException {
    Choices.oneOf(random, life.logs()).checkpoint();
    life.store.writeCheckpoints();
  }

  private void compactOffsets() throws IOException {
    Log log = life.partitions.get(TopicNames.CONSUMER_OFFSETS, random.nextInt(2)).log();
    log.roll();
    var policy = new CompactionPolicy(random.nextInt(2) * 1000L, 0, Long.MAX_VALUE, 0);
    new Compactor(log, decompressors)
        .compactIfDue(
            policy,
            random.nextInt(1000),
            sizeBytes -> life.tasks.runAtMost(1),
            life.clock.wallMs());
  }

  private void purge() throws IOException {
    Set<Uuid> deleted = life.controller.image().deletedTopicIds();
    life.store.purge();
    var unused = life.controller.forgetDeletedTopics(deleted);
  }

  private void recover() throws Exception {
    while (!faults.tryStart(random.nextInt(3) == 0, this::stop, this::start)) {
      faults.crash();
    }
    faults.recovered();
    assertThat(life.logs()).allMatch(Log::isOnline, "online");
    for (Workload workload : workloads) {
      workload.audit(life);
    }
  }

  private void stop() throws IOException {
    if (life != null) {
      life.close();
    }
  }

  private void start() throws FolderException, StartupException {
    life = new Life(random);
    life.start(disk, config, decompressors);
  }
}
