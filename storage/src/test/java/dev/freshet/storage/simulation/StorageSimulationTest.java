package dev.freshet.storage.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.disk.Operation.Kind;
import dev.freshet.storage.folder.FolderException;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StorageSimulationTest {
  private final Decompressors decompressors = new Decompressors();

  @AfterEach
  void freeDecompressors() {
    decompressors.close();
  }

  @Test
  void logsKeepTheirPromisesThroughAnyFault() {
    Seeds.run(300, seed -> new StorageSimulation(new World(seed, decompressors)).run());
  }

  @ParameterizedTest(name = "{0} of *{1}")
  @CsvSource({
    "SYNC, .log",
    "SYNC, .timeindex",
    "SYNC, .txnindex",
    "SYNC, .snapshot",
    "SYNC, .log.cleaned",
    "SYNC, partition.metadata.tmp",
    "SYNC, leader-epoch-checkpoint.tmp",
    "SYNC, offset-checkpoint.tmp",
    "SYNC, meta.properties.tmp",
    "SYNC_DIRECTORY, -0",
    "SYNC_DIRECTORY, data",
    "SYNC_DIRECTORY, mount1"
  })
  void aMissingSyncIsCaught(Kind kind, String pathSuffix) {
    Throwable failure =
        Seeds.firstFailure(
            300,
            seed -> {
              World world = new World(seed, decompressors);
              world.disk.ignoreSyncs(operation -> operation.is(kind, pathSuffix));
              new StorageSimulation(world).run();
            });

    assertThat(failure)
        .isInstanceOfAny(AssertionError.class, IOException.class, FolderException.class);
  }
}
