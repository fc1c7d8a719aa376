package dev.freshet.compat.frameworks;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Port;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;

/**
 * A distributed Connect worker captures a PostgreSQL table with Debezium, exactly once. Its
 * connector and its place in the write-ahead log are stored nowhere but in the broker.
 */
class ConnectTest {
  private static final String TOPIC = "shop.public.stock";
  private static final int ROWS = 100;

  private final ObjectMapper json = new ObjectMapper();
  private final HttpClient http = HttpClient.newHttpClient();
  private final List<String> expected = new ArrayList<>();

  @TempDir private Path folder;
  @AutoClose private final Port restPort = Port.reserve();
  @AutoClose private final BrokerProcess broker = BrokerProcess.create();

  @FrameworkTest
  void capturesEachChangeOnceAcrossARestart() throws Exception {
    broker.start();
    try (var postgres = new Postgres()) {
      postgres.start();
      postgres.execute("CREATE TABLE stock (id int PRIMARY KEY, amount int NOT NULL)");
      postgres.execute(
          "INSERT INTO stock SELECT n, 10 * n FROM generate_series(1, " + ROWS + ") n");
      for (int id = 1; id <= ROWS; id++) {
        expected.add(id + " r " + 10 * id);
      }

      try (var worker = startWorker("connect-first")) {
        worker.await(() -> putConnector(postgres));
        awaitExpectedChanges(worker);
        change(postgres, 1);
        awaitExpectedChanges(worker);
        worker.kill();
      }

      change(postgres, 2);
      broker.kill();
      broker.start();

      try (var worker = startWorker("connect-second")) {
        awaitExpectedChanges(worker);
        change(postgres, 3);
        awaitExpectedChanges(worker);
      }
    }
  }

  /** Inserts one row, updates a second and deletes a third. */
  private void change(Postgres postgres, int round) {
    int inserted = ROWS + round;
    int deleted = ROWS - round;
    postgres.execute(
        """
        INSERT INTO stock VALUES (%s, 7);
        UPDATE stock SET amount = 0 WHERE id = %s;
        DELETE FROM stock WHERE id = %s
        """
            .formatted(inserted, round, deleted));
    expected.addAll(
        List.of(inserted + " c 7", round + " u 0", deleted + " d", deleted + " tombstone"));
  }

  private void awaitExpectedChanges(Program worker) throws IOException {
    worker.await(() -> assertThat(changes()).containsAll(expected));
    assertThat(changes()).isEqualTo(expected);
  }

  /** Each change as the row's id, Debezium's letter for the operation, and the new amount. */
  private List<String> changes() throws IOException {
    var changes = new ArrayList<String>();
    for (var record : Records.committed(broker, TOPIC)) {
      String id = json.readTree(record.key()).path("id").asText();
      changes.add(
          id + " " + (record.value() == null ? "tombstone" : tell(json.readTree(record.value()))));
    }
    return changes;
  }

  private static String tell(JsonNode change) {
    return (change.path("op").asText() + " " + change.at("/after/amount").asText()).strip();
  }

  private Program startWorker(String name) throws IOException {
    String config =
        """
        bootstrap.servers=%s
        listeners=%s
        plugin.path=%s
        plugin.discovery=service_load
        group.id=connect
        exactly.once.source.support=enabled
        key.converter=org.apache.kafka.connect.json.JsonConverter
        key.converter.schemas.enable=false
        value.converter=org.apache.kafka.connect.json.JsonConverter
        value.converter.schemas.enable=false
        config.storage.topic=connect-configs
        config.storage.replication.factor=1
        offset.storage.topic=connect-offsets
        offset.storage.replication.factor=1
        offset.storage.partitions=2
        status.storage.topic=connect-status
        status.storage.replication.factor=1
        status.storage.partitions=2
        session.timeout.ms=6000
        heartbeat.interval.ms=500
        scheduled.rebalance.max.delay.ms=0
        """
            .formatted(broker.bootstrap(), restAddress(), pluginPath());
    Path file = Files.writeString(folder.resolve("worker.properties"), config);
    String main = "org.apache.kafka.connect.cli.ConnectDistributed";
    return new Program(name, Jvm.command("connect", folder, main, file.toString()));
  }

  /** A folder with Debezium as its only plug-in. */
  private Path pluginPath() throws IOException {
    Path plugins = folder.resolve("plugins");
    if (!Files.exists(plugins)) {
      Path debezium = Files.createDirectories(plugins.resolve("debezium"));
      try (var jars = Files.newDirectoryStream(Jvm.installed("debezium"), "*.jar")) {
        for (Path jar : jars) {
          Files.copy(jar, debezium.resolve(jar.getFileName()));
        }
      }
    }
    return plugins;
  }

  private void putConnector(Postgres postgres) throws IOException, InterruptedException {
    var config =
        Map.ofEntries(
            entry("connector.class", "io.debezium.connector.postgresql.PostgresConnector"),
            entry("exactly.once.support", "required"),
            entry("database.hostname", BrokerProcess.HOST),
            entry("database.port", String.valueOf(postgres.port())),
            entry("database.user", Postgres.NAME),
            entry("database.dbname", Postgres.NAME),
            entry("plugin.name", "pgoutput"),
            entry("poll.interval.ms", "50"),
            entry("topic.prefix", "shop"),
            entry("topic.creation.default.partitions", "1"),
            entry("topic.creation.default.replication.factor", "1"));
    var request =
        HttpRequest.newBuilder(URI.create(restAddress() + "/connectors/stock/config"))
            .timeout(Eventually.PATIENCE.multipliedBy(2))
            .header("Content-Type", "application/json")
            .PUT(BodyPublishers.ofString(json.writeValueAsString(config)));
    try {
      var response = http.send(request.build(), BodyHandlers.ofString());
      assertThat(response.statusCode()).as(response.body()).isIn(200, 201);
    } catch (ConnectException e) {
      fail("The worker does not listen yet", e);
    }
  }

  private String restAddress() {
    return "http://" + BrokerProcess.HOST + ":" + restPort.number();
  }
}
