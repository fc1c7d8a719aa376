package dev.freshet.server.quorum;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.disk.Disk;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class PatienceTest {
  private long nowMs = -5;
  private final Patience patience = new Patience(() -> nowMs);

  @Test
  void oneStallCountsOnceHoweverLongAndIsForgotten() {
    patience.waited(160);
    assertThat(patience.maxRpcTimeoutMs()).isEqualTo(600);

    patience.waited(60_000);
    patience.waited(60_000);
    assertThat(patience.maxRpcTimeoutMs()).isEqualTo(1200);

    nowMs += 10_000;
    assertThat(patience.maxRpcTimeoutMs()).isEqualTo(600);
  }

  @Test
  void itGrowsToFitLastingSlownessAndStaysThere() {
    for (int second = 0; second < 60; second++, nowMs += 1000) {
      patience.waited(1000);
    }
    assertThat(patience.maxRpcTimeoutMs()).isEqualTo(2400);
    assertThat(patience.minRpcTimeoutMs()).isEqualTo(300);

    nowMs += 20_000;
    assertThat(patience.maxRpcTimeoutMs()).isEqualTo(600);
  }

  @Test
  @Tag("heavy")
  void votersWhoseDisksCannotStoreAVoteInTimeStillElectALeader(@TempDir Path root) {
    try (var cluster = new TestCluster(root, 2)) {
      cluster.node(1).disk = slowToStoreVotes();
      cluster.node(2).disk = slowToStoreVotes();

      cluster.start().leader().write("at last");
    }
  }

  /** A vote is synced by the candidate and then by the voter, which together take over 600 ms. */
  private static Disk slowToStoreVotes() {
    return WatchedDisk.with(
        (operation, folder) -> {
          if (operation.equals("syncDirectory") && folder.endsWith("current")) {
            new CompletableFuture<>()
                .completeOnTimeout("synced", 320, TimeUnit.MILLISECONDS)
                .join();
          }
        });
  }
}
