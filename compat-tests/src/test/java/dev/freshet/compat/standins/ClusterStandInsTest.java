package dev.freshet.compat.standins;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.ClusterProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.FreshetOnly;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("heavy")
@FreshetOnly
final class ClusterStandInsTest {
  @RegisterExtension @AutoClose final ClusterProcess cluster = ClusterProcess.create(3);

  @Test
  void theToolsFollowLeadersAndCoordinatorsWhenTheirFirstBrokerDies(@TempDir Path folder)
      throws Exception {
    cluster.start();
    String topic = cluster.createTopic(6, 3, Map.of()).name();
    var tool = new StandIn(cluster.node(1).bootstrap());
    Path output = folder.resolve("output");
    Process consumer =
        tool.start("console-consumer --from-beginning --group g --topic " + topic, output);
    Process producer =
        tool.start("console-producer --batch-size 200 --topic " + topic, folder.resolve("sent"));
    List<String> lines = IntStream.range(0, 1_000).mapToObj(Integer::toString).toList();
    try {
      try (var input = new PrintStream(producer.getOutputStream(), true, UTF_8)) {
        lines.subList(0, 500).forEach(input::println);
        Eventually.holds(() -> assertThat(Files.readAllLines(output)).hasSize(500));
        cluster.node(1).kill();
        lines.subList(500, 1_000).forEach(input::println);
      }

      assertThat(producer.waitFor()).as(Files.readString(folder.resolve("sent.err"))).isZero();
      Eventually.holds(() -> assertThat(Files.readAllLines(output)).containsAll(lines));
      var survivors = new StandIn(cluster.bootstrap());
      Eventually.holds(
          () -> {
            var rows = survivors.run("consumer-groups --describe --all-groups").rows().stream();
            var cells = rows.skip(1).map(row -> row.split(" ", 0)).toList();
            assertThat(cells).hasSize(6).allMatch(row -> row[5].equals("0"), "no lag");
            assertThat(cells.stream().mapToInt(row -> Integer.parseInt(row[4])).sum())
                .isEqualTo(1_000);
          });
      assertThat(
              survivors
                  .run("topics --describe --under-replicated-partitions --topic " + topic)
                  .lines())
          .hasSize(6);
    } finally {
      consumer.destroyForcibly();
      producer.destroyForcibly();
    }
  }
}
