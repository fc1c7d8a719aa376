package dev.freshet.compat.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.FreshetOnly;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@FreshetOnly
class HealthTest {
  @RegisterExtension final Terminal terminal = new Terminal();

  @Test
  void succeedsOnlyWhileTheBrokerRuns() throws IOException {
    String address = "127.0.0.1:" + terminal.port();
    String listeners = "listeners=PLAINTEXT://" + address;
    Files.writeString(terminal.folder().resolve("my.properties"), listeners);
    Run broker = terminal.start().awaitAnswer(terminal.port());

    assertThat(health("my.properties").succeeds()).contains("answers");
    assertThat(health("--override", listeners).succeeds()).contains("answers");
    assertThat(health("--bootstrap-server", address).succeeds()).contains("answers");

    broker.stop();
    assertThat(health("my.properties").failsWithOneLine(1))
        .contains("No broker answers", "" + terminal.port());
  }

  @Test
  void givesUpOnAPortThatIsOpenButSilent() throws IOException {
    try (var silent = listen()) {
      Run health =
          terminal.freshet("health", "--bootstrap-server", addressOf(silent), "--timeout-ms=300");

      assertThat(health.failsWithOneLine(1)).contains("within 300 ms");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "'HTTP/1.1 400 Bad Request', not in Kafka's protocol",
    "'', closed before the answer",
  })
  void failsForAServerOfAnotherKind(String answer, String reason) throws IOException {
    try (var server = listen()) {
      Run health = health("--bootstrap-server", addressOf(server));
      try (var connection = server.accept()) {
        var request = new DataInputStream(connection.getInputStream());
        request.skipNBytes(request.readInt());
        connection.getOutputStream().write(answer.getBytes(UTF_8));
      }

      assertThat(health.failsWithOneLine(1)).contains(reason);
    }
  }

  private Run health(String... arguments) throws IOException {
    var words = new ArrayList<>(List.of("health", "--timeout-ms", "90000"));
    words.addAll(List.of(arguments));
    return terminal.freshet(words.toArray(String[]::new));
  }

  private static ServerSocket listen() throws IOException {
    var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    server.setSoTimeout((int) Run.PATIENCE.toMillis());
    return server;
  }

  private static String addressOf(ServerSocket server) {
    return "127.0.0.1:" + server.getLocalPort();
  }
}
