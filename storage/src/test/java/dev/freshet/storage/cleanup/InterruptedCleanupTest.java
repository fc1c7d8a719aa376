package dev.freshet.storage.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.disk.DiskAction;
import dev.freshet.storage.disk.Fault;
import dev.freshet.storage.log.TestStore;
import dev.freshet.storage.simulation.Seeds;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Kills cleanup at each of its operations, and cuts the power at each operation of the next one.
 * Random workloads seldom hit two such narrow moments in a row.
 */
class InterruptedCleanupTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPowerCutAfterAKillLeavesNoHole(boolean compacts) {
    Seeds.run(4, seed -> crashEverywhere(compacts, new SplittableRandom(seed)));
  }

  private static void crashEverywhere(boolean compacts, SplittableRandom luck) throws Exception {
    boolean killed = true;
    for (int killAt = 0; killed; killAt++) {
      for (int cutAt = 0; cutAt < 8; cutAt++) {
        killed = crashTwice(compacts, killAt, cutAt, luck.nextLong());
      }
    }
  }

  /** Returns whether the first cleanup lasted long enough to be killed. */
  private static boolean crashTwice(boolean compacts, int killAt, int cutAt, long seed)
      throws Exception {
    try (TestStore test = new TestStore(seed, 10)) {
      test.append(35);
      test.checkpoint();
      test.disk.plan(Fault.KILL, killAt);
      boolean killed = crashes(test, compacts ? test::compact : () -> retain(test));
      test.disk.plan(Fault.POWER_CUT, cutAt);
      crashes(test, () -> retain(test));

      List<Long> offsets = test.offsets();
      assertThat(offsets)
          .as("killed at %d, cut at %d", killAt, cutAt)
          .endsWith(30L, 31L, 32L, 33L, 34L);
      if (!compacts) {
        assertThat(offsets).isEqualTo(TestStore.range(test.log.startOffset(), 35));
      }
      return killed;
    }
  }

  private static void retain(TestStore test) throws IOException {
    new Retention(-1, 5L * TestStore.BATCH_BYTES).applyTo(test.log, 0);
  }

  private static boolean crashes(TestStore test, DiskAction cleanup) throws Exception {
    try {
      cleanup.run();
    } catch (IOException e) {
      assertThat(test.disk.isDown()).as("%s", e).isTrue();
    }
    boolean crashed = test.disk.isDown();
    test.disk.mend();
    test.restart();
    return crashed;
  }
}
