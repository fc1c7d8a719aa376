package dev.freshet.server.metadata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.storage.disk.Fault;
import dev.freshet.storage.disk.Operation.Kind;
import dev.freshet.storage.disk.SimulatedDisk;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Random changes on a disk that fails at random, also during recovery, held against a model. */
class ControllerFaultTest {
  private static final int SEEDS = 200;
  private static final List<Fault> FAULTS = List.of(Fault.values());

  @Test
  void whatWasAcknowledgedSurvivesAndNothingSurvivesInPart() throws Exception {
    for (long seed = 0; seed < SEEDS; seed++) {
      try (var disk = new SimulatedDisk(seed)) {
        new Run(disk, seed).play();
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SYNC", "SYNC_DIRECTORY"})
  void theCheckNoticesMissingSyncs(Kind ignored) {
    assertThatThrownBy(
            () -> {
              for (long seed = 0; seed < SEEDS; seed++) {
                var disk = new SimulatedDisk(seed);
                disk.ignoreSyncs(operation -> operation.kind() == ignored);
                new Run(disk, seed).play();
              }
            })
        .hasMessageContaining("seed");
  }

  private static final class Run {
    private final SimulatedDisk disk;
    private final long seed;
    private final Random random;

    /** The partition counts by topic that the disk may hold: two after a change that failed. */
    private List<Map<String, Integer>> possible = List.of(Map.of());

    Run(SimulatedDisk disk, long seed) {
      this.disk = disk;
      this.seed = seed;
      this.random = new Random(seed);
    }

    void play() throws Exception {
      BrokerConfig config = BrokerConfig.parse(Map.of("log.dirs", "/"));
      for (int life = 0; life < 12; life++) {
        int faultsBefore = disk.faultCount();
        disk.plan(FAULTS.get(random.nextInt(FAULTS.size())), random.nextInt(20));
        try (var controller =
            Controller.open(disk, Path.of("/metadata"), config, "cluster", Runnable::run, random)) {
          live(controller);
        } catch (StartupException e) {
          assertThat(disk.faultCount()).as("seed %d: %s", seed, e).isGreaterThan(faultsBefore);
        }
        disk.mend();
        if (random.nextBoolean()) {
          disk.cutPower();
        }
        disk.restart();
      }
    }

    private void live(Controller controller) {
      Map<String, Integer> shown = new HashMap<>();
      controller.image().topics().forEach(t -> shown.put(t.name(), t.partitions().size()));
      assertThat(shown).as("seed %d", seed).isIn(possible);
      possible = List.of(shown);
      boolean working =
          !controller.registerBroker(1, Map.of(), null, Map.of()).isCompletedExceptionally();
      for (int step = 0; working && step < 10; step++) {
        working = changeAPair(controller);
      }
    }

    /** Creates or deletes two topics in one operation. Some are wide, to bring on snapshots. */
    private boolean changeAPair(Controller controller) {
      int pair = random.nextInt(4);
      List<String> names = List.of("a" + pair, "b" + pair);
      Map<String, Integer> before = possible.get(0);
      Map<String, Integer> after = new HashMap<>(before);
      List<Outcome<TopicImage>> outcomes;
      if (after.keySet().removeAll(names)) {
        outcomes =
            controller
                .deleteTopics(names.stream().<TopicRef>map(TopicRef.ByName::new).toList())
                .join();
      } else {
        int partitions = random.nextInt(8) == 0 ? 600 : 1;
        names.forEach(name -> after.put(name, partitions));
        var topics = names.stream().map(n -> new NewTopic(n, partitions, 1, List.of(), Map.of()));
        outcomes = controller.createTopics(topics.toList(), false).join();
      }
      boolean stored = outcomes.get(0).succeeded();
      possible = stored ? List.of(after) : List.of(before, after);
      return stored;
    }
  }
}
