package dev.freshet.compat.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerKind;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Port;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** What metrics cost a one-record produce: two processes in turn, one with the HTTP listener. */
final class MetricsWorkload {
  /** Short turns, so that whatever else moves the machine's speed meets both processes. */
  private static final int TURNS = 6;

  private static final Trials.Load LOAD = RawWorkloads.produce("1 record", JsonRecords.single());

  private MetricsWorkload() {}

  static void run(Trials trials) throws Exception {

    try (Port port = Port.reserve()) {
      String address = BrokerProcess.HOST + ":" + port.number();
      Node plain = trials.nodes().prepare(BrokerKind.FRESHET, Map.of());
      Node metered =
          trials.nodes().prepare(BrokerKind.FRESHET, Map.of("freshet.http.listener", address));
      plain.start();
      metered.start();
      scrape(address);
      for (Node node : List.of(plain, metered)) {
        trials.warmUp(node, LOAD, List.of(Flush.NEVER), trials.options().warmUpTime());
      }
      Duration turn = trials.options().measuringTime().multipliedBy(2).dividedBy(TURNS);
      trials.inRounds(
          broker -> {
            assertThat(scrape(address)).contains("freshet_requests_total{api=\"Produce\"}");
            return compare(List.of(plain, metered), turn);
          });
    }
  }

  private static List<Figure> compare(List<Node> nodes, Duration time) throws Exception {
    double[] rates = new double[2];
    double[] cpu = new double[2];
    for (int turn = 0; turn < 2 * TURNS; turn++) {
      int which = (turn + 1) / 2 % 2; // 0 1 1 0, so that neither always goes first.
      List<Figure> figures = LOAD.measure(nodes.get(which), Flush.NEVER, time);
      rates[which] += figures.get(0).value() / TURNS;
      cpu[which] += figures.get(1).value() / TURNS;
    }
    return List.of(
        new Figure("Produce 1 record, no metrics (requests/s)", rates[0]),
        new Figure("Produce 1 record, metrics (requests/s)", rates[1]),
        new Figure("Produce 1 record, no metrics (CPU µs/request)", cpu[0]),
        new Figure("Produce 1 record, metrics (CPU µs/request)", cpu[1]),
        new Figure("Rate with metrics (% of that without)", 100 * rates[1] / rates[0]),
        new Figure("CPU with metrics (% of that without)", 100 * cpu[1] / cpu[0]));
  }

  private static String scrape(String address) throws IOException {
    try (InputStream in = URI.create("http://" + address + "/metrics").toURL().openStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
