package dev.freshet.server.http;

import static dev.freshet.server.http.RawHttp.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.server.Broker;
import dev.freshet.server.controls.Lab;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.storage.disk.LocalDisk;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class HttpServerTest {
  @RegisterExtension
  static final Lab lab =
      new Lab(
          "freshet.http.listener=127.0.0.1:0",
          "advertised.listeners=PLAINTEXT://broker.example.org:9092",
          "freshet.http.allowed.hosts=Kafka.Example.com, *.svc.cluster.local");

  @TempDir Path folder;
  private final Broker broker = lab.broker();

  @ParameterizedTest
  @CsvSource({
    "localhost:49153, 200",
    "127.0.0.1, 200",
    "[::1]:9080, 200",
    "[::ffff:10.0.0.1]:80, 200",
    "172.17.0.2:9080, 200",
    "kafka_1:9080, 200",
    "host.docker.internal:1, 200",
    "app.localhost, 200",
    "broker.example.org, 200",
    "KAFKA.example.com:443, 200",
    "kafka.test.svc.cluster.local, 200",
    "rebound.example, 403",
    "localhost.rebound.example:9080, 403",
    "127.0.0.1.rebound.example, 403",
    "notkafka.example.com, 403",
    "xsvc.cluster.local, 403",
    "tld., 403"
  })
  void onlyHostsThatNoStrangerCanOwnAreServed(String host, int status) throws Exception {
    var answer = call(broker, "GET /health", "", "Host: " + host);

    assertThat(answer.status()).isEqualTo(status);
    assertThat(answer.body()).contains(status == 200 ? "ready" : "freshet.http.allowed.hosts");
  }

  @ParameterizedTest
  @CsvSource({
    "Origin: http://localhost:9080, 200", "Sec-Fetch-Site: same-origin, 200",
        "Sec-Fetch-Site: none, 200",
    "Origin: https://other.example, 403", "Origin: http://localhost:3000, 403", "Origin: null, 403",
    "Sec-Fetch-Site: cross-site, 403", "Sec-Fetch-Site: same-site, 403"
  })
  void requestsFromOtherSitesHaveNoEffect(String header, int status) throws Exception {
    var answer =
        call(
            broker,
            "POST /controls/faults",
            "{\"effect\":\"disconnect\"}",
            "Host: localhost:9080",
            header);

    assertThat(answer.status()).isEqualTo(status);
    assertThat(answer.head()).doesNotContain("access-control-allow").contains("nosniff");
    assertThat(lab.controls().faults()).hasSize(status == 200 ? 1 : 0);
  }

  @Test
  void errorsNameTheirCause() throws Exception {
    assertThat(call(broker, "GET /%3Cb%3E").error()).isEqualTo("There is nothing at '/<b>'.");
    assertThat(call(broker, "GET /health?x=1").error()).contains("'x' is unknown");
    assertThat(call(broker, "GET /%zz").status()).isEqualTo(400);
    assertThat(call(broker, "GET /" + "a".repeat(5000)).error()).contains("larger than 4096 bytes");
    var wrongMethod = call(broker, "GET /controls/reset");
    assertThat(wrongMethod.status()).isEqualTo(405);
    assertThat(wrongMethod.head()).contains("allow: post");
    try (RawHttp connection = new RawHttp(broker)) {
      assertThat(connection.send("no such thing\r\n\r\n").answer().error())
          .contains("not valid HTTP");
      assertThat(connection.isClosedByServer()).isTrue();
    }
  }

  @Test
  void aSemicolonIsPartOfAValue() throws Exception {
    assertThat(call(broker, "GET /api/group?id=a;b").error()).contains("no group 'a;b'");
  }

  @Test
  void everyNumberOfTheStatedRangeIsTaken() {
    var query = Map.of("at", List.of("9223372036854775807"), "to", List.of("9223372036854775808"));
    var request = new Request(null, Map.of(), query, null);

    assertThat(request.number("at", Long.MAX_VALUE, -1)).isEqualTo(Long.MAX_VALUE);
    assertThatThrownBy(() -> request.number("to", Long.MAX_VALUE, -1))
        .hasMessageContaining("from 0 to " + Long.MAX_VALUE);
  }

  @Test
  void aBodyIsBoundedHoweverItIsSent() throws Exception {
    String large = " ".repeat(HttpConnection.MAX_BODY_BYTES + 1);
    try (RawHttp connection = new RawHttp(broker)) {
      assertThat(connection.request("POST /controls/faults", large).answer().status())
          .isEqualTo(413);
      connection.send(
          "POST /controls/faults HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n10001\r\n"
              + large
              + "\r\n0\r\n\r\n");
      assertThat(connection.answer().error()).contains("65536 bytes at most");
      connection.send(
          "POST /controls/clock/advance HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 8\r\n\r\n");
      assertThat(connection.answer().status()).isEqualTo(100);
      assertThat(connection.send("{\"ms\":0}").answer().status()).isEqualTo(200);
    }
  }

  @Test
  void pipelinedRequestsAreAnsweredInOrder() throws Exception {
    try (RawHttp connection = new RawHttp(broker)) {
      connection.send(
          "GET /controls/groups/g/await-stable?members=1&timeoutMs=30 HTTP/1.1\r\n\r\nGET /nope HTTP/1.1\r\n\r\nGET /health HTTP/1.0\r\n\r\n");

      assertThat(List.of(connection.answer(), connection.answer(), connection.answer()))
          .extracting(RawHttp.Answer::status)
          .containsExactly(504, 404, 200);
      assertThat(connection.isClosedByServer()).isTrue();
    }
  }

  @Test
  void waitsHoldUpNeitherOtherRequestsNorTheStopAndConnectionsAreBounded() throws Exception {
    List<RawHttp> connections = new ArrayList<>();
    try (Broker own =
        Broker.start(
            Lab.config(folder, "freshet.http.listener=127.0.0.1:0"), Throwable::printStackTrace)) {
      for (int count = 1; count < HttpServer.MAX_CONNECTIONS_PER_ADDRESS; count++) {
        connections.add(new RawHttp(own).request("GET /health", ""));
        connections.get(count - 1).answer();
      }
      for (RawHttp connection : connections) {
        connection.request("GET /controls/topics/t/records?minCount=1&timeoutMs=600000", "");
      }
      try (RawHttp last = new RawHttp(own);
          RawHttp tooMany = new RawHttp(own)) {
        assertThat(last.request("GET /health", "").answer().status()).isEqualTo(200);
        assertThat(tooMany.isClosedByServer()).isTrue();
      }
      assertThat(CompletableFuture.runAsync(own::close)).succeedsWithin(Lab.PATIENCE);
    } finally {
      for (RawHttp connection : connections) {
        connection.close();
      }
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX) // Elsewhere loopback has one address.
  void anAddressAtItsLimitLeavesRoomForOthersUpToTheTotal() throws Exception {
    List<RawHttp> held = new ArrayList<>();
    try (Broker own =
        Broker.start(
            Lab.config(folder, "freshet.http.listener=127.0.0.1:0"),
            new LocalDisk(),
            new ManualClock(),
            Throwable::printStackTrace)) {
      int host = 1;
      for (; held.size() < HttpServer.MAX_CONNECTIONS; host++) {
        for (int count = 0; count < HttpServer.MAX_CONNECTIONS_PER_ADDRESS; count++) {
          RawHttp connection = connectFrom(host, own);
          held.add(connection);
          assertThat(connection.request("GET /health", "").answer().status()).isEqualTo(200);
        }
        try (RawHttp tooMany = connectFrom(host, own)) {
          assertThat(tooMany.isClosedByServer()).isTrue();
        }
      }
      try (RawHttp newcomer = connectFrom(host, own)) {
        assertThat(newcomer.isClosedByServer()).isTrue();
      }
    } finally {
      for (RawHttp connection : held) {
        connection.close();
      }
    }
  }

  private static RawHttp connectFrom(int host, Broker broker) throws IOException {
    InetSocketAddress to = broker.httpAddress().orElseThrow();
    return new RawHttp(
        new Socket(to.getAddress(), to.getPort(), InetAddress.getByName("127.0.0." + host), 0));
  }

  @Test
  void aClientThatNeverFinishesItsRequestIsClosed() throws Exception {
    ManualClock clock = new ManualClock();
    try (Broker own =
            Broker.start(
                Lab.config(folder, "freshet.http.listener=127.0.0.1:0"),
                new LocalDisk(),
                clock,
                Throwable::printStackTrace);
        RawHttp slow = new RawHttp(own)) {
      slow.send(
              "POST /controls/reset HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 9\r\n\r\n")
          .answer();

      clock.jump(HttpConnection.PATIENCE_MS);

      assertThat(slow.isClosedByServer()).isTrue();
    }
  }

  @Test
  void withoutControlsOnlyHealthIsServed() throws Exception {
    var config =
        Lab.config(folder, "freshet.controls=false", "freshet.http.listener=http://127.0.0.1:0/");
    try (Broker own = Broker.start(config, Throwable::printStackTrace)) {
      assertThat(call(own, "GET /health").json()).containsEntry("status", "ready");
      assertThat(call(own, "POST /controls/reset").error())
          .isEqualTo("The controls are off. Set freshet.controls=true.");
    }
  }

  @Test
  void aTakenPortStopsTheStartBeforeAnyFileIsMade() throws Exception {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      var config =
          Lab.config(
              folder.resolve("data"), "freshet.http.listener=127.0.0.1:" + taken.getLocalPort());

      assertThatThrownBy(() -> Broker.start(config, Throwable::printStackTrace))
          .isInstanceOf(StartupException.class)
          .hasMessageContaining(
              "the port is in use. Stop the other process or set freshet.http.listener.");
    }
    assertThat(folder.resolve("data")).doesNotExist();
  }

  @Test
  void soDoesTlsWithoutAKey() throws Exception {
    var config = Lab.config(folder.resolve("data"), "freshet.http.listener=https://127.0.0.1:0");

    assertThatThrownBy(() -> Broker.start(config, Throwable::printStackTrace))
        .hasMessageContaining("listener.name.http.ssl.keystore.location");
    assertThat(folder.resolve("data")).doesNotExist();
  }
}
