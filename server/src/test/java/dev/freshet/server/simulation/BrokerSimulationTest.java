package dev.freshet.server.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.runtime.StartupException;
import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.disk.Operation.Kind;
import dev.freshet.storage.folder.FolderException;
import dev.freshet.storage.simulation.Seeds;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BrokerSimulationTest {
  private final Decompressors decompressors = new Decompressors();

  @AfterEach
  void freeDecompressors() {
    decompressors.close();
  }

  @Test
  void whatWasAcknowledgedSurvivesAnyFault() {
    Seeds.run(200, seed -> new BrokerSimulation(seed, decompressors).run());
  }

  @ParameterizedTest(name = "{0} in {1}")
  @CsvSource({
    "SYNC, __freshet_metadata",
    "SYNC_DIRECTORY, __freshet_metadata",
    "SYNC, __consumer_offsets-0",
    "SYNC_DIRECTORY, __consumer_offsets-0",
    "SYNC, red-0",
    "SYNC_DIRECTORY, red-0"
  })
  void aMissingSyncIsCaught(Kind kind, String folder) {
    Throwable failure =
        Seeds.firstFailure(
            200,
            seed -> {
              var simulation = new BrokerSimulation(seed, decompressors);
              simulation
                  .disk()
                  .ignoreSyncs(
                      sync -> sync.kind() == kind && sync.path().toString().contains(folder));
              simulation.run();
            });

    assertThat(failure)
        .isInstanceOfAny(
            AssertionError.class, IOException.class, FolderException.class, StartupException.class);
  }
}
