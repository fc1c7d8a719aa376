package dev.freshet.server.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.Listener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class ContainerSettingsTest {
  @TempDir Path root;

  @Test
  void withNoSettingsItListensEverywhereAdvertisesLocalhostAndWritesToTheVolume() throws Exception {
    BrokerConfig config = BrokerConfig.parse(read(Map.of("PATH", "/bin")));

    assertThat(config.listeners())
        .extracting(Listener::host, Listener::port, Listener::advertisedHost)
        .containsExactly(tuple("0.0.0.0", 9092, "localhost"));
    assertThat(config.logDirs()).containsExactly(root.resolve("var/lib/kafka/data"));
    assertThat(config.warnings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "KAFKA_NUM_PARTITIONS, num.partitions",
    "KAFKA_CFG_NUM_PARTITIONS, num.partitions",
    "KAFKA_LISTENER_NAME_SASL__SSL_SCRAM___SHA___256_X, listener.name.sasl_ssl.scram-sha-256.x",
    "KAFKA_CREATE_TOPICS, freshet.initial.topics",
    "KAFKA_KRAFT_CLUSTER_ID, freshet.cluster.id",
  })
  void aVariableNamesAKey(String variable, String key) throws Exception {
    assertThat(added(Map.of(variable, "7"))).containsExactly(entry(key, "7"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"KAFKA_OPTS", "KAFKA_HEAP_OPTS", "KAFKA_LOG4J_LOGGERS", "KAFKA_PORT_9092_TCP"})
  void someVariablesAreNoSettings(String variable) throws Exception {
    assertThat(added(Map.of(variable, "x"))).isEmpty();
  }

  @Test
  void aValueStaysOneValue() throws Exception {
    String value = "a\nlog.dirs=/etc\\u0041 $(id) `id` \\";

    assertThat(added(Map.of("KAFKA_BROKER_RACK", value)))
        .containsExactly(entry("broker.rack", value));
  }

  @Test
  void overridesWinOverVariablesWhichWinOverTheMountedFile() throws Exception {
    write("mnt/shared/config/server.properties", "a=file\nb=file\nc=file\nd=file\nlog.dir=/x\n");
    var environment =
        Map.of("KAFKA_CFG_B", "cfg", "KAFKA_CFG_C", "cfg", "KAFKA_C", "own", "KAFKA_D", "own");

    assertThat(new ContainerSettings(environment, root).read(null, Map.of("d", "flag")))
        .contains(entry("a", "file"), entry("b", "cfg"), entry("c", "own"), entry("d", "flag"))
        .doesNotContainKey("log.dirs");
  }

  @Test
  void listenersFollowTheAdvertisedOnes() throws Exception {
    assertThat(read(Map.of("KAFKA_ADVERTISED_LISTENERS", "IN://kafka:29092,OUT://[::1]:9092")))
        .containsEntry("listeners", "IN://0.0.0.0:29092,OUT://0.0.0.0:9092");
  }

  @Test
  void dataGoesToAVolumeThatWasMountedForAnotherImage() throws Exception {
    Path mounted = Files.createDirectories(root.resolve("bitnami/kafka"));

    assertThat(read(Map.of())).containsEntry("log.dirs", mounted.toString());
  }

  @Test
  void storesAndPasswordsComeFromTheSecretsFolder() throws Exception {
    write("etc/kafka/secrets/store-password", "\uFEFFs3 \\cret\r\n");
    write("etc/kafka/secrets/key-password", "other");
    var environment =
        Map.of(
            "KAFKA_SSL_KEYSTORE_FILENAME", "broker.jks",
            "KAFKA_SSL_KEYSTORE_CREDENTIALS", "store-password",
            "KAFKA_SSL_KEY_CREDENTIALS", "key-password");

    assertThat(added(environment))
        .containsOnly(
            entry("ssl.keystore.location", root.resolve("etc/kafka/secrets/broker.jks").toString()),
            entry("ssl.keystore.password", "s3 \\cret"),
            entry("ssl.key.password", "other"));
  }

  @Test
  void aPasswordInPlaceOfItsFilesNameIsNotRepeated() {
    assertThatThrownBy(() -> read(Map.of("KAFKA_SSL_TRUSTSTORE_CREDENTIALS", "s3cret")))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("KAFKA_SSL_TRUSTSTORE_CREDENTIALS must name a file")
        .hasMessageNotContaining("s3cret");
  }

  private Map<String, String> read(Map<String, String> environment) throws ConfigException {
    return new ContainerSettings(environment, root).read(null, Map.of());
  }

  private Map<String, String> added(Map<String, String> environment) throws ConfigException {
    Map<String, String> settings = read(environment);
    settings.entrySet().removeAll(read(Map.of()).entrySet());
    return settings;
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    Files.writeString(root.resolve(name), text);
  }
}
