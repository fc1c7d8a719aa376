package dev.freshet.compat.cleanup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.OnePartition;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ProducerExpiryTest {
  @AutoClose
  private final BrokerProcess broker =
      EagerCleanup.broker().set("producer.id.expiration.check.interval.ms", 20);

  @Test
  void anExpiredProducerMayStartAtAnySequence() {
    try (var log = OnePartition.create(broker.set("producer.id.expiration.ms", 100).start())) {
      long producerId = log.client().newProducerId();
      log.append(Batch.of("a").producer(producerId, 0, 0));
      Batch afterAGap = Batch.of("b").producer(producerId, 0, 50);

      Eventually.holds(
          () -> assertThat(log.client().produce(log.topic(), 0, afterAGap).baseOffset()).isOne());
    }
  }

  @Test
  @Differs("producer-expiry")
  void aProducerOfOldRecordsIsNotTakenForAnOldProducer() {
    try (var log = OnePartition.create(broker.start(), Map.of("retention.ms", "-1"))) {
      Batch old = Batch.of().add(1_000, null, "a").producer(log.client().newProducerId(), 0, 0);

      // Retries over many rounds of expiry.
      await()
          .during(Duration.ofMillis(500))
          .atMost(Eventually.PATIENCE)
          .until(() -> log.append(old) == 0);

      assertThat(log.endOffset()).isOne();
    }
  }
}
