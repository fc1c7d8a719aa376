package dev.freshet.compat.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.OnePartition;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Differs("retries-after-restart")
class RetryAfterRestartTest {
  @ParameterizedTest(name = "killed: {0}")
  @ValueSource(booleans = {false, true})
  void aRetryOfAnyOfTheLastFiveBatchesStillGetsItsOriginalOffset(boolean killed) {
    try (var broker = BrokerProcess.create().start();
        var before = OnePartition.create(broker, Map.of("segment.bytes", "1048576"))) {
      long producerId = before.client().newProducerId();
      // Three fill a segment, so the last five lie on both sides of a roll.
      IntFunction<Batch> batch =
          sequence -> Batch.of("x".repeat(300_000)).producer(producerId, 0, sequence);
      IntStream.range(0, 7).mapToObj(batch).forEach(before::append);

      if (killed) {
        broker.kill();
      } else {
        broker.stop();
      }

      try (var after = before.reconnect(broker.start())) {
        assertThat(IntStream.range(2, 7).mapToObj(batch).map(after::append))
            .containsExactly(2L, 3L, 4L, 5L, 6L);
        assertThat(after.endOffset()).isEqualTo(7);
      }
    }
  }
}
