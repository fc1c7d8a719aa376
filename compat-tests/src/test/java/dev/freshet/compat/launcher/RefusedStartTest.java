package dev.freshet.compat.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerKind;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.FreshetOnly;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each refusal is one line, and leaves the data folder as it was. */
@FreshetOnly
class RefusedStartTest {
  @RegisterExtension final Terminal terminal = new Terminal();

  @ParameterizedTest
  @CsvSource({
    "num.partitions=many, num.partitions, many",
    "listeners=SSL://127.0.0.1:0, SSL, ssl.keystore.location",
    "listeners=SASL_PLAINTEXT://127.0.0.1:0, sasl.enabled.mechanisms, Kerberos",
    "authorizer.class.name=my.Authorizer, authorizer.class.name, my.Authorizer",
    "controller.quorum.voters=2@127.0.0.1:1, controller.quorum.voters, another node",
    "zookeeper.connect=127.0.0.1:1, zookeeper.connect, ZooKeeper",
  })
  void aSettingThatCannotBeHonoured(String setting, String named, String alsoNamed)
      throws IOException {
    assertThat(terminal.start(setting).failsWithOneLine(1)).contains(named, alsoNamed);
    assertThat(terminal.dataFolder()).doesNotExist();
  }

  @Test
  void aMissingFile() throws IOException {
    assertThat(terminal.freshet("start", "none.properties").failsWithOneLine(1))
        .contains("none.properties", "no such file");
  }

  @Test
  void aTakenPort() throws IOException {
    try (var taken = new ServerSocket(terminal.port(), 1, InetAddress.getLoopbackAddress())) {
      assertThat(terminal.start().failsWithOneLine(1))
          .contains(":" + taken.getLocalPort(), "in use");
      assertThat(terminal.dataFolder()).doesNotExist();
    }
  }

  @Test
  void aFolderThatCannotBeMade() throws IOException {
    Path file = Files.createFile(terminal.folder().resolve("a file"));

    assertThat(terminal.start("log.dirs=" + file.resolve("data")).failsWithOneLine(1))
        .contains(file.toString(), "log.dirs");
  }

  @Test
  void aFolderThatIsNotWritable() throws IOException {
    Path folder = Files.createDirectories(terminal.dataFolder());
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("r-xr-xr-x"));
    if (Files.isWritable(folder)) { // Root, whose broker must do without that privilege.
      terminal.useLauncher(
          "setpriv",
          "--inh-caps=-dac_override",
          "--bounding-set=-dac_override",
          Checkout.launcher().toString());
    }

    assertThat(refusalOf(folder)).containsAnyOf("writ", "ermission");
  }

  @Test
  void aFolderThatAnotherBrokerHolds() throws IOException {
    try (var other = BrokerProcess.create().start()) {
      terminal
          .run("sh", "-c", "kill -STOP " + other.pid())
          .succeeds(); // So that it writes nothing.

      assertThat(refusalOf(other.dataDir())).containsIgnoringCase("another");
    }
  }

  @Test
  void aFolderWrittenByApacheKafka() throws IOException {
    try (var kafka = BrokerProcess.create(BrokerKind.KAFKA).start()) {
      kafka.createTopic(1);
      kafka.kill();

      assertThat(refusalOf(kafka.dataDir())).contains("Kafka");
    }
  }

  @Test
  void aFolderOfANewerFormat() throws IOException {
    terminal.start().awaitAnswer(terminal.port()).stop();
    Path meta = terminal.dataFolder().resolve("meta.properties");
    String key = "freshet.format.version=";
    assertThat(meta).content().contains(key);
    Files.writeString(meta, Files.readString(meta).replace(key, key + "99"));

    assertThat(refusalOf(terminal.dataFolder())).contains("newer");
  }

  private String refusalOf(Path folder) throws IOException {
    Map<Path, String> before = stateOf(folder);

    String line = terminal.start("log.dirs=" + folder).failsWithOneLine(1);

    assertThat(stateOf(folder)).isEqualTo(before);
    assertThat(line).contains(folder.toString());
    return line.replace(folder.toString(), "");
  }

  private static Map<Path, String> stateOf(Path folder) throws IOException {
    var state = new TreeMap<Path, String>();
    try (var paths = Files.walk(folder)) {
      for (Path path : paths.toList()) {
        int content = Files.isRegularFile(path) ? Arrays.hashCode(Files.readAllBytes(path)) : 0;
        state.put(path, Files.getLastModifiedTime(path) + " " + content);
      }
    }
    return state;
  }
}
