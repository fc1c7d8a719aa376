package dev.freshet.server.controls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.server.Broker;
import dev.freshet.server.runtime.StartupException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class FoldersTest {
  @TempDir Path folder;

  private Broker start(String... settings) throws Exception {
    return Broker.start(Lab.config(folder.resolve("data"), settings), Throwable::printStackTrace);
  }

  @Test
  void aFolderThatWasCreatedWithoutControlsIsRefusedAndStaysUsable() throws Exception {
    try (Broker plain = start("freshet.controls=false")) {
      assertThatThrownBy(plain::controls).hasMessageContaining("freshet.controls=true");
    }

    for (String folders : List.of(folder + "/data", folder + "/new," + folder + "/data")) {
      assertThatThrownBy(() -> start("log.dirs=" + folders))
          .isInstanceOf(StartupException.class)
          .hasMessageContaining(
              folder.resolve("data") + " was created without freshet.controls=true");
    }

    assertThat(folder.resolve("new")).doesNotExist();
    start("freshet.controls=false").close();
  }

  @Test
  void aStoppedBrokerIsNotWaitedFor() throws Exception {
    Controls controls;
    try (Broker broker = start()) {
      controls = broker.controls();
    }

    // A missing leader is waited for twice as long.
    assertThat(CompletableFuture.runAsync(() -> controls.read(RecordQuery.of("orders"))))
        .failsWithin(Duration.ofSeconds(10))
        .withThrowableOfType(ExecutionException.class)
        .withMessageContaining("No broker is running.");
  }

  @Test
  void theClockStaysAheadThroughARestartUntilAReset() throws Exception {
    try (Broker first = start()) {
      first.controls().advanceClock(Duration.ofDays(10));
    }
    try (Broker second = start()) {
      assertThat(second.controls().now()).isAfter(Instant.now().plus(Duration.ofDays(9)));
      second.controls().reset();
    }
    try (Broker third = start()) {
      assertThat(third.controls().now()).isBeforeOrEqualTo(Instant.now());
    }
  }
}
