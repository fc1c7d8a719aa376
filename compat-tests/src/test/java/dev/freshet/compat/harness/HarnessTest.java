package dev.freshet.compat.harness;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HarnessTest {
  @Test
  void aPrivateBrokerRestartsOnItsDataAndLeavesNothingBehind() {
    var broker = BrokerProcess.create();
    try (broker) {
      Topic topic = broker.start().createTopic(1);
      try (var client = broker.connect()) {
        client.produce(topic, 0, Batch.of("a", "b"));
      }

      broker.stop();
      broker.start().awaitServed(topic, 1);

      try (var client = broker.connect()) {
        assertThat(client.endOffset(topic, 0)).isEqualTo(2);
      }
    }

    assertThat(broker.isAlive()).isFalse();
    assertThat(broker.dataDir().getParent()).doesNotExist();
  }
}
