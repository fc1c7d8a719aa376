package dev.freshet.compat.sharegroups;

import static dev.freshet.compat.sharegroups.RawState.ACKNOWLEDGED;
import static dev.freshet.compat.sharegroups.RawState.AVAILABLE;
import static dev.freshet.compat.sharegroups.RawState.batch;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.Topic;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.WriteShareGroupStateRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The log of the share coordinator, on disk. */
@FreshetOnly
final class StateLogTest {
  private static final Topic STATES = new Topic("__share_group_state", Uuid.ZERO_UUID);

  @AutoClose
  private final BrokerProcess broker =
      BrokerProcess.create()
          .unset("share.coordinator.state.topic.replication.factor")
          .unset("share.coordinator.state.topic.min.isr")
          .set("share.coordinator.state.topic.num.partitions", 1)
          .set("share.coordinator.state.topic.segment.bytes", 1 << 20)
          .set("share.coordinator.state.topic.prune.interval.ms", 100)
          .set("log.initial.task.delay.ms", 0)
          .set("log.retention.check.interval.ms", 100);

  @Test
  void shrinksToOneSnapshotForEachStateAndSurvivesAKill() throws Exception {
    Topic topic = broker.start().createTopic(1);
    Topic doomed = broker.createTopic(1);
    RawClient client = broker.connect();
    var cold = new RawState(client, topic).awaitCoordinator();
    var busy = new RawState(client, topic);
    cold.initialize(1, 7);
    new RawState(client, doomed).initialize(1, 0);
    busy.initialize(1, 0);
    busy.read(0);
    for (int round = 0; round < 200; round++) {
      long start = round * 2000L;
      var batches =
          IntStream.range(0, 1000)
              .mapToObj(i -> batch(start + 2L * i, start + 2L * i, AVAILABLE, 1));
      assertThat(
              busy.write(
                  1, 0, start, batches.toArray(WriteShareGroupStateRequestData.StateBatch[]::new)))
          .isEqualTo(Errors.NONE);
    }
    try (var admin = broker.admin()) {
      admin.deleteTopics(List.of(doomed.name())).all().get();
    }

    Eventually.holds(
        () -> {
          long start =
              client
                  .listOffsets(Requests.listOffsets(STATES.name(), 0, Requests.EARLIEST), 7)
                  .offset();
          assertThat(client.endOffset(STATES, 0) - start).isEqualTo(2);
          try (var files = Files.list(broker.dataDir().resolve(STATES.name() + "-0"))) {
            assertThat(files.filter(file -> file.toString().endsWith(".log")))
                .as("what is left of four megabytes")
                .hasSize(1);
          }
        });
    busy.write(1, 0, 400_000, batch(400_001, 400_002, ACKNOWLEDGED, 1));
    broker.kill();
    client.close();

    try (var again = broker.start().connect()) {
      cold.client = again;
      busy.client = again;
      assertThat(cold.awaitCoordinator().shown(0)).isEqualTo("from 7");
      assertThat(busy.shown(0)).isEqualTo("from 400000 400001-400002:2:1");
    }
  }
}
