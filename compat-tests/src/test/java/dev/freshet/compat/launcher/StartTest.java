package dev.freshet.compat.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Topic;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@FreshetOnly
class StartTest {
  private static final String TIMESTAMP = "\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\.\\d{3}\\S+";

  @RegisterExtension final Terminal terminal = new Terminal();

  @Test
  void theProcessIsTheJvmAndLogsNothingButItsOwnInfoLines() throws IOException {
    Run broker = terminal.start().awaitAnswer(terminal.port());

    assertThat(broker.process().info().command().orElseThrow()).endsWith("/java");
    assertThat(terminal.dataFolder().resolve("meta.properties")).exists();
    broker.stop();
    assertThat(broker.out()).isEmpty();
    assertThat(broker.err().lines())
        .isNotEmpty()
        .allMatch(line -> line.matches(TIMESTAMP + " INFO .*"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"TERM", "INT"})
  void aSignalStopsItWithStatusZero(String signal) throws IOException {
    // Tests that run in the background inherit an ignored SIGINT, which no shell can restore.
    terminal.useLauncher(
        "perl", "-e", "$SIG{INT} = 'DEFAULT'; exec @ARGV", Checkout.launcher().toString());
    Run broker = terminal.start().awaitAnswer(terminal.port());

    terminal.run("sh", "-c", "kill -" + signal + " " + broker.process().pid()).succeeds();

    assertThat(broker.awaitExit()).isZero();
  }

  @Test
  void theConsoleMovesIfItsPortIsTakenUnlessTheCommandNamesThatPort() throws IOException {
    Run first = terminal.start().awaitAnswer(terminal.port());
    URI firstConsole = consoleOf(first);
    int port = terminal.anotherPort();
    String listeners = "listeners=PLAINTEXT://127.0.0.1:" + port;

    String named = "freshet.http.listener=" + firstConsole.getAuthority();
    assertThat(terminal.start(listeners, "log.dirs=second", named).failsWithOneLine(1))
        .contains("the port is in use");

    URI secondConsole = consoleOf(terminal.start(listeners, "log.dirs=second").awaitAnswer(port));
    assertThat(secondConsole).isNotEqualTo(firstConsole);
    try (InputStream page = secondConsole.toURL().openStream()) {
      assertThat(page).asString(UTF_8).contains("<title>Freshet</title>");
    }
  }

  private static URI consoleOf(Run broker) throws IOException {
    Eventually.holds(() -> assertThat(broker.err()).contains(" with the console"));
    return URI.create(broker.err().replaceFirst("(?s).* (http://\\S+) with the console.*", "$1"));
  }

  @Test
  void theLastOverrideWinsOverTheFile() throws IOException {
    Files.writeString(
        terminal.folder().resolve("my file.properties"),
        "node.id=5\nlisteners=PLAINTEXT://127.0.0.1:" + terminal.port());

    terminal
        .freshet("start", "--override", "node.id=6", "my file.properties", "--override=node.id=0")
        .awaitAnswer(terminal.port());

    assertThat(Run.metadata("127.0.0.1", terminal.port()).brokers())
        .extracting(MetadataResponseBroker::nodeId)
        .containsExactly(0);
  }

  @Test
  void eachListenerAdvertisesItsOwnAddress() throws IOException {
    int inside = terminal.port();
    int outside = terminal.anotherPort();
    terminal
        .start(
            "listeners=INSIDE://127.0.0.1:" + inside + ",OUTSIDE://127.0.0.1:" + outside,
            "advertised.listeners=INSIDE://localhost:" + inside + ",OUTSIDE://outside.invalid:1234",
            "listener.security.protocol.map=INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT",
            "inter.broker.listener.name=INSIDE")
        .awaitAnswer(inside)
        .awaitAnswer(outside);

    assertAdvertises(Run.metadata("127.0.0.1", inside), "localhost", inside);
    assertAdvertises(Run.metadata("127.0.0.1", outside), "outside.invalid", 1234);
  }

  @Test
  void listensOnIpv6Loopback() throws IOException {
    assumeTrue(NetworkInterface.getByInetAddress(InetAddress.getAllByName("::1")[0]) != null);
    int port = terminal.port();
    terminal
        .start(
            "listeners=SIX://[::1]:" + port + ",PLAINTEXT://127.0.0.1:" + port,
            "listener.security.protocol.map=SIX:PLAINTEXT,PLAINTEXT:PLAINTEXT")
        .awaitAnswer(port);

    terminal.freshet("health", "--bootstrap-server=[::1]:" + port, "--timeout-ms=90000").succeeds();
    assertAdvertises(Run.metadata("::1", port), "::1", port);
  }

  @Test
  void spreadsPartitionsOverTheDataFoldersAndFindsThemAgain() throws IOException {
    Path first = terminal.folder().resolve("first disk");
    Path second = terminal.folder().resolve("second disk");
    try (var broker = BrokerProcess.create().set("log.dirs", first + "," + second).start()) {
      Topic topic = broker.createTopic(4);
      try (var client = broker.connect()) {
        for (int partition = 0; partition < 4; partition++) {
          assertThat(client.produce(topic, partition, Batch.of("a")).errorCode()).isZero();
        }
      }
      assertThat(broker.stop()).isZero();

      assertThat(first.toFile().list((in, name) -> name.startsWith(topic.name()))).hasSize(2);
      assertThat(second.toFile().list((in, name) -> name.startsWith(topic.name()))).hasSize(2);

      broker.start().awaitServed(topic, 4);
      try (var client = broker.connect()) {
        for (int partition = 0; partition < 4; partition++) {
          assertThat(client.endOffset(topic, partition)).isOne();
        }
      }
    }
  }

  @Test
  void namesUnknownKeysInOneLineAndSuggestsTheLikelyOne() throws IOException {
    Run broker =
        terminal.start("num.partitons=3", "my.secret=hunter2").awaitAnswer(terminal.port());
    broker.stop();

    assertThat(broker.err().lines().filter(line -> line.contains("num.partitons")))
        .singleElement()
        .asString()
        .contains("did you mean num.partitions", "my.secret")
        .doesNotContain("hunter2");
  }

  @Test
  void theUsersJvmOptionsWin() throws IOException {
    terminal.export("KAFKA_HEAP_OPTS", "-Xmx200m");
    terminal.export("FRESHET_OPTS", "-XX:+UseParallelGC  -XX:+PrintCommandLineFlags");
    Run version = terminal.freshet("--version");

    assertThat(version.succeeds() + version.err())
        .contains("-XX:+UseParallelGC", "-XX:MaxHeapSize=" + (200 << 20));
  }

  @Test
  void runningOutOfMemoryEndsTheProcess() throws IOException {
    terminal.export("FRESHET_OPTS", "-Xshare:off -XX:MaxMetaspaceSize=8m");
    Run broker = terminal.start();

    assertThat(broker.awaitExit()).isNotZero();
    assertThat(broker.out() + broker.err()).contains("OutOfMemoryError");
  }

  private static void assertAdvertises(MetadataResponseData answer, String host, int port) {
    assertThat(answer.brokers())
        .extracting(MetadataResponseBroker::host, MetadataResponseBroker::port)
        .containsExactly(tuple(host, port));
  }
}
