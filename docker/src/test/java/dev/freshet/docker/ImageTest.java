package dev.freshet.docker;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("engine")
final class ImageTest {
  private static final String PUBLISH = "--publish 127.0.0.1:9092:9092";
  private static final String SERVER = " --bootstrap-server localhost:9092";
  private static final String JVM = "tr '\\0' '\\n' </proc/1/cmdline";

  @Test
  void itTakesAtMost200MegabytesUnpacked() {
    // Not the image's Size, which some engines give as compressed.
    String layers =
        Shell.run("docker history --human=false --format {{.Size}}", Container.IMAGE).succeeded();

    assertThat(layers.lines().mapToLong(Long::parseLong).sum())
        .isBetween(100_000_000L, 200_000_000L);
  }

  @Test
  void itServesWithNoSettingsStopsCleanlyAndKeepsItsDataOnTheVolume() throws Exception {
    try (var first = Container.run(PUBLISH)) {
      first.awaitHealthy();
      Clients.ON_9092.roundTrip();
      assertThat(first.sh("id -u")).isEqualTo("1000");
      assertThat(first.sh("cat /proc/1/maps")).contains(".jsa", "native_epoll");
      assertThat(first.stop()).isZero();
      assertThat(first.log()).doesNotContain("WARN", "ERROR");

      String sameVolume = " --volumes-from " + first.id() + " ";
      assertThat(
              Shell.run("docker run --rm" + sameVolume + Container.IMAGE + " freshet check")
                  .succeeded())
          .contains("2 partitions", "No damage found");
      try (var second = Container.run(PUBLISH + sameVolume)) {
        second.awaitHealthy();
        Clients.ON_9092.expect("greetings", "hello");
      }
    }
  }

  @Test
  void itRunsLockedDownWithEveryCodecAndHalfOfItsMemoryAsHeap() throws Exception {
    String limits = " --read-only --tmpfs /tmp --cap-drop ALL --user 4711:0 --memory 300m";
    try (var broker = Container.run(PUBLISH + limits)) {
      broker.awaitHealthy();
      for (String codec : List.of("gzip", "snappy", "lz4", "zstd")) {
        Clients.ON_9092.with("compression.type", codec).send("packed", codec);
      }

      assertThat(
              broker
                  .sh(
                      "kafka-console-consumer --topic packed --from-beginning --max-messages 4"
                          + SERVER)
                  .lines())
          .contains("gzip", "snappy", "lz4", "zstd");
      assertThat(broker.sh(JVM).lines()).contains("-Xmx150m");
    }
  }

  @Test
  void theHealthCheckNeedsNoJavaAndFailsWhileTheBrokerStandsStill() {
    try (var broker = Container.run("")) {
      broker.awaitHealthy();
      String check = "docker exec --env JAVA_HOME=/none --env PATH=/bin " + broker.id();
      assertThat(Shell.run(check, "/etc/kafka/docker/health").succeeded()).isEqualTo("ready");

      broker.docker("kill --signal STOP");

      assertThat(Shell.run(check, "/etc/kafka/docker/health").status()).isNotZero();
    }
  }

  @Test
  void variablesAreSettingsAndNothingMore() throws Exception {
    String rack = "$(touch /tmp/ran) `touch /tmp/ran`\nnum.partitions=9 \\t";
    try (var broker =
            Container.run(
                PUBLISH,
                "KAFKA_CFG_NUM_PARTITIONS=4",
                "KAFKA_CREATE_TOPICS=orders:3:1,notes",
                "KAFKA_BROKER_RACK=" + rack,
                "KAFKA_OPTS=-Dharmless=$(touch${IFS}/tmp/ran) -Dall=/*",
                "KAFKA_SOME_PLUGIN_PASSWORD=s3cret");
        var admin = Clients.ON_9092.admin()) {
      Shell.eventually(() -> assertThat(broker.log()).contains("Freshet is ready"));

      var topics = admin.describeTopics(List.of("orders", "notes")).allTopicNames().get();
      assertThat(topics.get("orders").partitions()).hasSize(3);
      assertThat(topics.get("notes").partitions()).hasSize(4);
      assertThat(admin.describeCluster().controller().get().rack()).isEqualTo(rack);
      assertThat(broker.sh("test ! -e /tmp/ran; " + JVM).lines()).contains("-Dall=/*");
      assertThat(broker.log()).contains("some.plugin.password").doesNotContain("s3cret");
    }
  }

  @Test
  void aScriptMayFormatAndThenStartFromItsOwnFile() throws Exception {
    String script =
        """
        kafka-storage.sh random-uuid >/tmp/id
        echo broker.rack=mine >/tmp/my.properties
        kafka-storage.sh format --standalone -t "$(cat /tmp/id)" --config=/tmp/my.properties
        exec kafka-server-start.sh /tmp/my.properties
        """;
    String run = "docker run --detach " + PUBLISH + " " + Container.IMAGE + " sh -ec";
    try (var broker = new Container(Shell.run(run, script).succeeded());
        var admin = Clients.ON_9092.admin()) {
      broker.awaitHealthy();

      assertThat(admin.describeCluster().clusterId().get()).isEqualTo(broker.sh("cat /tmp/id"));
      assertThat(admin.describeCluster().controller().get().rack()).isEqualTo("mine");
      assertThat(broker.sh("! kafka-storage format --initial-controllers=1"))
          .contains("has no --initial-controllers");
      assertThat(broker.sh("! nc -z -w 5 127.0.0.1 9093")).contains("refused");
    }
  }

  @Test
  void theControlsAreReachedThroughAPublishedPort() throws Exception {
    try (var broker =
            Container.run(
                PUBLISH + " --publish 127.0.0.1:9093:9080",
                "KAFKA_FRESHET_CONTROLS=true",
                "KAFKA_FRESHET_HTTP_LISTENER=:9080");
        var admin = Clients.ON_9092.admin()) {
      broker.awaitHealthy();
      Clients.ON_9092.send("leftover", "x");
      var reset =
          HttpRequest.newBuilder(URI.create("http://localhost:9093/controls/reset"))
              .POST(HttpRequest.BodyPublishers.noBody());

      var answer =
          HttpClient.newHttpClient().send(reset.build(), HttpResponse.BodyHandlers.ofString());

      assertThat(answer.statusCode()).as(answer.body()).isBetween(200, 204);
      assertThat(admin.listTopics().names().get()).isEmpty();
    }
  }

  @Test
  void aWrongSettingEndsTheContainerWithOneLine() {
    try (var broker = Container.run("", "KAFKA_NUM_PARTITIONS=many")) {
      assertThat(broker.awaitExit()).isEqualTo(1);
      assertThat(broker.log()).hasLineCount(1).contains("num.partitions", "many");
    }
  }

  @Test
  void aWrongAdvertisedAddressIsPointedOut() throws Exception {
    // The port is published under another number, while the default still advertises 9092.
    try (var broker = Container.run("--publish 127.0.0.1:9094:9092", "KAFKA_CREATE_TOPICS=orders");
        var consumer = Clients.at("localhost:9094").with("client.id", "lost").consumer()) {
      broker.awaitHealthy();
      consumer.subscribe(List.of("orders"));

      Shell.eventually(
          () -> {
            consumer.poll(Duration.ofSeconds(1));
            assertThat(broker.log())
                .containsOnlyOnce("KAFKA_ADVERTISED_LISTENERS")
                .contains("\"lost\"", "It was given localhost:9092");
          });
    }
  }
}
