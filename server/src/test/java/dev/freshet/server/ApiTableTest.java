package dev.freshet.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.api.Api;
import dev.freshet.server.config.BrokerConfig;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The table repeats what kafka-clients knows, so that the broker need not load that. */
class ApiTableTest {
  @Test
  void everyRowAgreesWithKafkasOwnTable(@TempDir Path folder) throws Exception {
    var config =
        BrokerConfig.parse(
            Map.of("listeners", "PLAINTEXT://127.0.0.1:0", "log.dirs", folder.toString()));
    try (Broker broker = Broker.start(config, Throwable::printStackTrace)) {
      assertThat(broker.apis()).isNotEmpty().allSatisfy(ApiTableTest::agrees);
    }
  }

  private static void agrees(Api<?> api) {
    ApiKeys kafkas = ApiKeys.forId(api.key());
    assertThat(api.name()).isEqualTo(kafkas.name);
    assertThat(api.newRequest().get().apiKey()).isEqualTo(kafkas.id);
    assertThat(api.minVersion()).isEqualTo(kafkas.oldestVersion());
    assertThat(api.maxVersion()).isEqualTo(kafkas.latestVersion(false));
    for (short version = (short) api.minVersion(); version <= api.maxVersion(); version++) {
      assertThat(version >= api.firstFlexibleVersion())
          .as("%s %d is flexible", api.name(), version)
          .isEqualTo(kafkas.requestHeaderVersion(version) == 2);
    }
  }
}
