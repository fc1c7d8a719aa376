package dev.freshet.compat.connections;

import static dev.freshet.compat.harness.Answers.partitions;
import static dev.freshet.compat.harness.Answers.values;
import static dev.freshet.compat.harness.Requests.readFrom;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.Topic;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@FreshetOnly
class ConnectionLimitsTest {
  @AutoClose private final BrokerProcess broker = BrokerProcess.create();

  @Test
  @Differs("max-connections")
  void aConnectionPastTheLimitIsClosedAndTheOthersAreServed() {
    broker.set("max.connections", 2).start();

    try (var first = served()) {
      try (var second = served();
          var third = broker.connect()) {
        assertThat(third.isClosedByBroker()).isTrue();
        assertThat(isAnswered(first)).isTrue();
        assertThat(isAnswered(second)).isTrue();
      }
      served().close();
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void connectionsLeaveTheLogsTheirShareOfOpenFiles() {
    Topic topic = broker.commandPrefix("prlimit", "--nofile=512").start().createTopic(1);
    var idle = new ArrayList<RawClient>();

    try (var producer = served()) {
      do {
        idle.add(broker.connect());
      } while (idle.size() < 512 && isAnswered(idle.get(idle.size() - 1)));

      assertThat(idle).hasSizeBetween(100, 128);
      assertThat(producer.produce(topic, 0, Batch.of("a")).errorCode()).isZero();
      assertThat(broker.log()).contains("raise ulimit -n");
    } finally {
      idle.forEach(RawClient::close);
    }
  }

  @Test
  void anIdleConnectionIsClosedButOneThatWaitsForRecordsIsNot() {
    Topic topic = broker.set("connections.max.idle.ms", 2_000).start().createTopic(1);

    try (var waiting = broker.connect()) {
      waiting.send(Requests.fetch(topic, readFrom(0, 0)).setMaxWaitMs(600_000), 12);
      try (var idle = broker.connect()) {
        assertThat(idle.isClosedByBroker()).isTrue();
      }
      try (var producer = broker.connect()) {
        producer.produce(topic, 0, Batch.of("a"));
      }

      assertThat(values(partitions(waiting.receive()).get(0))).containsExactly("a");
    }
  }

  /** Connects until the broker has noticed that earlier connections are gone. */
  private RawClient served() {
    var client = new AtomicReference<RawClient>();
    Eventually.holds(
        () -> {
          client.set(broker.connect());
          boolean answered = isAnswered(client.get());
          if (!answered) {
            client.get().close();
          }
          assertThat(answered).isTrue();
        });
    return client.get();
  }

  private static boolean isAnswered(RawClient client) {
    try {
      client.call(new ApiVersionsRequestData(), 0);
      return true;
    } catch (UncheckedIOException closed) {
      return false;
    }
  }
}
