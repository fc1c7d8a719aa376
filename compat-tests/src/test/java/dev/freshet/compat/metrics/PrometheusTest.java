package dev.freshet.compat.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Needs {@code prometheus} and {@code promtool} on the PATH. */
@Tag("heavy")
@FreshetOnly
class PrometheusTest {
  private static final Path RULES = Checkout.root().resolve("config/alerts.yml").toAbsolutePath();

  @Test
  void theAlertRulesAreValidAndFireWhenTheyShould() {
    Path tests = Checkout.root().resolve("compat-tests/src/test/resources/alerts-test.yml");

    Finished.run(List.of("promtool", "check", "rules", RULES.toString()), "").assertSuccess();
    Finished.run(List.of("promtool", "test", "rules", tests.toString()), "").assertSuccess();
  }

  @Test
  void prometheusScrapesABroker(@TempDir Path folder) throws Exception {
    try (var site = new Site();
        var queries = new Site();
        var broker = site.on(BrokerProcess.create()).start();
        var producer = broker.producer();
        var admin = broker.admin()) {
      Topic topic = broker.createTopic(1);
      for (int index = 0; index < 5; index++) {
        producer.send(new ProducerRecord<>(topic.name(), "value")).get();
      }
      admin
          .alterConsumerGroupOffsets(
              "odd \"grüppe\"\n", Map.of(topic.partition(0), new OffsetAndMetadata(2)))
          .all()
          .get();
      Finished.run(List.of("promtool", "check", "metrics"), site.text()).assertSuccess();

      Process prometheus = start(folder, site, queries);
      try {
        Eventually.holds(
            () ->
                assertThat(queries.get("/api/v1/query?query=freshet_consumer_lag_offsets").body())
                    .contains("\"group\":\"odd \\\"grüppe\\\"\\n\"", topic.name(), ",\"3\"]"));
        assertThat(
                queries
                    .get(
                        "/api/v1/query?query=histogram_quantile(0.5,freshet_request_duration_seconds_bucket)")
                    .body())
            .contains("\"api\":\"Produce\"");
        assertThat(queries.get("/api/v1/rules").body()).contains("FreshetLagGrowing");
      } finally {
        prometheus.destroyForcibly().waitFor();
      }
    }
  }

  private static Process start(Path folder, Site target, Site own) throws IOException {
    String config =
        """
        rule_files: ['%s']
        scrape_configs:
          - job_name: freshet
            scrape_interval: 5s
            static_configs: [{targets: ['%s']}]
        """
            .formatted(RULES, target.address());
    return new ProcessBuilder(
            "prometheus",
            "--config.file=" + Files.writeString(folder.resolve("prometheus.yml"), config),
            "--storage.tsdb.path=" + folder.resolve("data"),
            "--web.listen-address=" + own.address())
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("log").toFile())
        .start();
  }
}
