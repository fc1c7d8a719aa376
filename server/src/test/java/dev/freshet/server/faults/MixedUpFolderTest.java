package dev.freshet.server.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.server.Broker;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.runtime.StartupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Data folders that someone has edited or partly restored. */
class MixedUpFolderTest {
  @TempDir Path data;

  @BeforeEach
  void createATopic() {
    try (var rig = new Rig(data)) {
      rig.connect().createTopic("events", Map.of());
    }
  }

  @Test
  void metadataThatIsOlderThanTheRecordsStopsTheStart() throws IOException {
    Path metadata = data.resolve("__freshet_metadata/metadata.log");
    byte[] backup = Files.readAllBytes(metadata);
    startAndWrite("a");
    startAndWrite("b");
    byte[] current = Files.readAllBytes(metadata);

    Files.write(metadata, backup);
    assertRefused("is older than the records in " + data.resolve("events-0"));

    Files.write(metadata, current);
    try (var rig = new Rig(data)) {
      assertThat(rig.connect().values("events")).containsExactly("a", "b");
    }
  }

  @Test
  void aGarbledDirectoryIdStopsTheStart() throws IOException {
    Path file = data.resolve("meta.properties");
    Files.writeString(file, Files.readString(file, UTF_8) + "directory.id=x\n", UTF_8);

    assertRefused("The directory.id in " + file);
  }

  private void startAndWrite(String value) {
    try (var rig = new Rig(data)) {
      assertThat(rig.connect().produce("events", value)).isEqualTo(Errors.NONE);
    }
  }

  private void assertRefused(String reason) {
    assertThatThrownBy(
            () -> Broker.start(BrokerConfig.parse(Rig.settings(data)), fatal -> {}).close())
        .isInstanceOf(StartupException.class)
        .hasMessageContaining(reason);
  }
}
