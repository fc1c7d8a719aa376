package dev.freshet.compat.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.internal.CompressionType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A producer has up to five batches unanswered at a kill, and must be able to retry them all. */
@Differs("retries-after-restart")
class KillUnderLoadTest {
  @Test
  void nothingAcknowledgedIsLostRepeatedOrReorderedByThreeKills() throws Exception {
    killUnderLoad(3);
  }

  @Test
  @Tag("heavy")
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void nothingAcknowledgedIsLostRepeatedOrReorderedByFiftyKills() throws Exception {
    killUnderLoad(50);
  }

  private static void killUnderLoad(int kills) throws Exception {
    var random = new Random(kills);
    try (var broker =
            BrokerProcess.create()
                .set("log.flush.offset.checkpoint.interval.ms", 200)
                .set("log.initial.task.delay.ms", 0)
                .start();
        var plain = new SteadyLoad(broker, CompressionType.NONE);
        var compressed = new SteadyLoad(broker, CompressionType.LZ4);
        var admin = Admin.create(broker.clientConfig(SteadyLoad.persistent()))) {
      TopicPartition partition = plain.topic().partition(0);
      for (int round = 0; round < kills; round++) {
        plain.awaitMore(random.nextInt(5_000));
        compressed.awaitMore(random.nextInt(5_000));
        // A group for each round, so that no later commit can hide the loss of this one.
        admin
            .alterConsumerGroupOffsets(
                "round-" + round, Map.of(partition, new OffsetAndMetadata(round)))
            .all()
            .get();
        broker.kill();
        broker.start();
      }

      plain.finishAndVerify();
      compressed.finishAndVerify();
      for (int round = 0; round < kills; round++) {
        assertThat(
                admin
                    .listConsumerGroupOffsets("round-" + round)
                    .partitionsToOffsetAndMetadata()
                    .get())
            .isEqualTo(Map.of(partition, new OffsetAndMetadata(round)));
      }
    }
  }
}
