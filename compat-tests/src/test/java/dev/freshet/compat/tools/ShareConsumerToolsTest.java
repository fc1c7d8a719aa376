package dev.freshet.compat.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.OnePartition;
import dev.freshet.compat.harness.SharedBroker;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@SharedBroker
@Tag("heavy")
class ShareConsumerToolsTest {
  private final BrokerProcess broker;
  private final String name;

  /** Makes a topic of three records, and a group of the same name that starts at the first. */
  ShareConsumerToolsTest(BrokerProcess broker) {
    this.broker = broker;
    try (var log = OnePartition.create(broker);
        var admin = broker.admin()) {
      name = log.topic().name();
      log.append(Batch.of("wash", "dry", "fold"));
      var start = Map.of(log.topic().partition(0), 0L);
      Eventually.holds(() -> admin.alterShareGroupOffsets(name, start).all().get());
    }
  }

  @Test
  void theConsoleConsumerReleasesRecordsAndGetsThemAgain() {
    String arguments =
        "--topic %s --group %s --max-messages 3 --formatter-property print.delivery=true"
            .formatted(name, name);

    assertThat(Tool.CONSOLE_SHARE_CONSUMER.run(broker, arguments + " --release").out())
        .contains("Delivery:1\twash", "Delivery:1\tfold");
    assertThat(Tool.CONSOLE_SHARE_CONSUMER.run(broker, arguments).out())
        .contains("Delivery:2\twash", "Delivery:2\tfold");
  }

  @Test
  void theVerifiableConsumerHasItsAcknowledgementsConfirmed() {
    String arguments =
        "--topic %s --group-id %s --max-messages 3 --acknowledgement-mode sync"
            .formatted(name, name);

    assertThat(Tool.VERIFIABLE_SHARE_CONSUMER.run(broker, arguments).out())
        .containsPattern("\"offsets_acknowledged\",\"count\":3,.*\"success\":true");
  }

  @Test
  void thePerformanceTestCountsAllRecords() {
    String arguments =
        "--topic %s --group %s --num-records 3 --timeout 60000".formatted(name, name);

    assertThat(Tool.SHARE_CONSUMER_PERF_TEST.run(broker, arguments).out())
        .containsPattern("(?m), 3, \\d+$");
  }
}
