package dev.freshet.server.config;

import static dev.freshet.server.config.Lines.broker;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class BrokerConfigTest {
  @Test
  void withNoSettingsItBindsLoopbackAndSyncsEveryWrite() throws Exception {
    BrokerConfig config = broker("");

    assertThat(config.listeners())
        .containsExactly(new Listener("PLAINTEXT", "127.0.0.1", 9092, "127.0.0.1", 9092));
    assertThat(config.topicConfig(Map.of()).get(TopicSettings.FLUSH_MESSAGES)).isEqualTo(1);
    assertThat(config.logDirs())
        .containsExactly(Path.of(DataFolders.byDefault(System.getenv())).normalize());
    assertThat(config.warnings()).isEmpty();
  }

  @Test
  void theShippedFileHasOnlyKeysThatCount() throws Exception {
    var config = BrokerConfig.parse(ConfigFile.read(Path.of("../config/server.properties")));

    assertThat(config.warnings()).isEmpty();
    assertThat(config.listeners()).isEqualTo(broker("").listeners());
    assertThat(config.get(GroupCoordinatorSettings.GROUP_INITIAL_REBALANCE_DELAY_MS)).isZero();
  }

  @Test
  void theSettingsOfKafkasQuickStartWork() throws Exception {
    BrokerConfig config =
        broker(
            """
            process.roles=broker,controller; node.id=0;
            controller.quorum.bootstrap.servers=localhost:9093; controller.listener.names=CONTROLLER;
            listeners=PLAINTEXT://:9092,CONTROLLER://:9093; inter.broker.listener.name=PLAINTEXT;
            advertised.listeners=PLAINTEXT://localhost:9092,CONTROLLER://localhost:9093;
            listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL;
            log.dirs=/data/logs; num.recovery.threads.per.data.dir=1; log.retention.hours=168
            """);

    assertThat(config.nodeId()).isZero();
    assertThat(config.listeners())
        .containsExactly(new Listener("PLAINTEXT", "", 9092, "localhost", 9092));
    assertThat(config.warnings())
        .containsExactly(
            "Ignoring settings that have no meaning in Freshet: num.recovery.threads.per.data.dir");
  }

  @ParameterizedTest
  @CsvSource({
    "'', 1",
    "node.id=0, 0",
    "broker.id=7, 7",
    "node.id=7; broker.id=7, 7",
    "node.id=7; broker.id=-1, 7"
  })
  void theIdHasTwoNames(String lines, int id) throws Exception {
    assertThat(broker(lines).nodeId()).isEqualTo(id);
    assertThat(broker(lines).get(BrokerSettings.BROKER_ID)).isEqualTo(id);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      num.partitions=three               | "three" for num.partitions: use a whole number from 1 to
      num.partitions=0                   | "0" for num.partitions: use a whole number from 1 to
      num.partitions=                    | "" for num.partitions
      num.partitions=2147483648          | "2147483648" for num.partitions
      num.partitions=3 # three           | "3 # three" for num.partitions
      delete.topic.enable=no             | "no" for delete.topic.enable: use true or false
      log.cleanup.policy=compact,remove  | each item one of compact, delete
      log.cleaner.min.cleanable.ratio=NaN | use a number from 0 to 1
      log.retention.hours=0              | "0" for log.retention.hours: use at least 1, or -1
      log.retention.ms=0                 | "0" for log.retention.ms
      socket.send.buffer.bytes=0         | or -1
      node.id=1; broker.id=2             | "2" for broker.id: remove it
      queued.max.request.bytes=1000      | use at least socket.request.max.bytes
      group.max.session.timeout.ms=10    | "6000" for group.min.session.timeout.ms
      log.dirs=/a,,/b                    | no empty item
      log.dirs=/a,/b/../a/               | name each folder once
      log.dirs=/a,/a/b                   | none inside another
      log.dirs=~/data                    | Write the path out
      log.dirs=C:\temp                   | "C:\\u0009emp" for log.dirs
      log.dir=                           | name at least one folder
      controller.quorum.voters=localhost:9093 | id@host:port
      log.cleaner.min.compaction.lag.ms=9; log.cleaner.max.compaction.lag.ms=8 | which is 8
      """)
  void aBadValueIsNamedWithItsRemedy(String lines, String message) {
    assertThatThrownBy(() -> broker(lines))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "zookeeper.connect=localhost:2181",
        "create.topic.policy.class.name=com.example.Policy",
        "max.connection.creation.rate=10",
        "listener.name.outside.max.connections=10",
        "remote.log.storage.system.enable=true",
        "config.providers=file",
        "log.preallocate=true"
      })
  void aPromiseThatCannotBeKeptStopsTheStart(String line) {
    assertThatThrownBy(() -> broker(line)).hasMessageStartingWith("Cannot honour " + line + ": ");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "client.quota.callback.class=",
        "max.connection.creation.rate=2147483647",
        "remote.log.storage.system.enable=FALSE"
      })
  void theSameKeyIsIgnoredWhenItPromisesNothing(String line) throws Exception {
    assertThat(broker(line).warnings())
        .singleElement()
        .asString()
        .endsWith(line.substring(0, line.indexOf('=')));
  }

  @ParameterizedTest
  @CsvSource({
    "num.partition, num.partitions",
    "log.retension.hours, log.retention.hours",
    "LOG_DIRS, log.dirs",
    "listeners., listeners",
    "autorizer.class.name, authorizer.class.name",
    "retention.ms, log.retention.ms",
    "max.message.bytes, message.max.bytes"
  })
  void aLikelyTypoGetsASuggestion(String typed, String meant) throws Exception {
    assertThat(broker(typed + "=1").warnings())
        .singleElement()
        .asString()
        .endsWith(typed + " (did you mean " + meant + "?)");
  }

  @Test
  void theWarningIsOneLineAndHoldsNoValue() throws Exception {
    var config = BrokerConfig.parse(Map.of("vault.password", "hunter2", "two\nlines", "x"));

    assertThat(config.warnings())
        .singleElement()
        .asString()
        .contains("vault.password", "two\\u000alines")
        .doesNotContain("hunter2", "\n", "did you mean");
  }

  @Test
  void aMessageStaysOneShortLine() {
    assertThatThrownBy(() -> BrokerConfig.parse(Map.of("node.id", "1\n".repeat(5000))))
        .message()
        .doesNotContain("\n")
        .hasSizeLessThan(1000);
  }

  @Test
  void foldersAreAbsoluteAndMetadataGoesToTheFirst() throws Exception {
    BrokerConfig config = broker("log.dir=/unused; log.dirs=/data/a b , relative");

    assertThat(config.logDirs())
        .containsExactly(Path.of("/data/a b"), Path.of("relative").toAbsolutePath());
    assertThat(config.metadataLogDir()).isEqualTo(Path.of("/data/a b"));
    assertThat(broker("log.dir=/one").logDirs()).containsExactly(Path.of("/one"));
    assertThat(broker("metadata.log.dir=/meta").metadataLogDir()).isEqualTo(Path.of("/meta"));
  }

  @ParameterizedTest
  @CsvSource({
    "XDG_DATA_HOME=/xdg; HOME=/home/a, /xdg/freshet",
    "XDG_DATA_HOME=; HOME=/home/a, /home/a/.local/share/freshet",
    "XDG_DATA_HOME=relative; HOME=/home/a, /home/a/.local/share/freshet"
  })
  void theDefaultFolderFollowsXdg(String environment, String folder) {
    assertThat(DataFolders.byDefault(Lines.of(environment))).isEqualTo(folder);
  }

  @ParameterizedTest
  @CsvSource({
    "queued.max.request.bytes=-1, 268435456",
    "socket.request.max.bytes=500000000, 500000000",
    "queued.max.request.bytes=2000; socket.request.max.bytes=1000, 2000"
  })
  void requestMemoryAlwaysHoldsTheLargestRequest(String lines, long bytes) throws Exception {
    assertThat(broker(lines).get(BrokerSettings.QUEUED_MAX_REQUEST_BYTES)).isEqualTo(bytes);
  }

  @Test
  void anOverrideIsCheckedAgainstTheOtherLayers() throws Exception {
    BrokerConfig config =
        broker("").withOverrides(Map.of(), Lines.of("log.cleaner.max.compaction.lag.ms=8"));

    config.validateClusterDefaults(Lines.of("log.cleaner.min.compaction.lag.ms=8"));
    assertThatThrownBy(
            () -> config.validateClusterDefaults(Lines.of("log.cleaner.min.compaction.lag.ms=9")))
        .hasMessageContaining("which is 8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "log.dirs=/x | [log.dirs]. Set it in the broker's file",
        "log.retention.hours=1 | [log.retention.hours]",
        "message.max.byte=1 | did you mean message.max.bytes?",
        "message.max.bytes=-1 | for message.max.bytes"
      })
  void anOverrideThatWouldNotActIsRefused(String line, String message) {
    assertThatThrownBy(() -> broker("").validatePerBroker(Lines.of(line)))
        .hasMessageContaining(message);
  }
}
