package dev.freshet.compat.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.GroupRequests;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Fills both of the metadata's shares of a heap of 64 MB. */
@Differs("heap-shares")
@Tag("heavy")
class MetadataFloodTest {
  private static final int AT_ONCE = 100;

  @AutoClose
  private final BrokerProcess broker =
      BrokerProcess.create()
          .environment("FRESHET_HEAP_OPTS", "-Xmx64m")
          .set("log.flush.interval.messages", Long.MAX_VALUE)
          .start();

  @AutoClose private final Admin admin = broker.admin();

  @Test
  void whatWasAdmittedCanBeUsedAndComesBack() throws Exception {
    List<Topic> topics = new ArrayList<>();
    int count =
        floodUntilRefused(
            i -> admin.createTopics(List.of(new NewTopic("flood" + i, AT_ONCE, (short) 1))).all());
    assertThat(count * AT_ONCE).isGreaterThan(5_000);
    assertThat(floodUntilRefused(this::setQuotas) * AT_ONCE).isGreaterThan(1_000);

    var names = IntStream.range(0, count).mapToObj(i -> "flood" + i).toList();
    admin
        .describeTopics(names)
        .allTopicNames()
        .get()
        .forEach((name, each) -> topics.add(new Topic(name, each.topicId())));
    try (RawClient client = broker.connect()) {
      GroupRequests.awaitCoordinator(client);
      for (int i = 0; i < count * AT_ONCE; i++) {
        assertThat(client.produce(topics.get(i / AT_ONCE), i % AT_ONCE, Batch.of("x")).errorCode())
            .isZero();
      }
    }

    broker.kill();
    broker.start();

    try (RawClient client = broker.connect()) {
      for (int i = 0; i < count * AT_ONCE; i++) {
        assertThat(client.endOffset(topics.get(i / AT_ONCE), i % AT_ONCE)).isOne();
      }
    }
    admin.deleteTopics(names.subList(0, count / 2)).all().get();
    broker.createTopic(AT_ONCE);
    assertThat(broker.log()).doesNotContain("OutOfMemoryError");
  }

  private KafkaFuture<Void> setQuotas(int round) {
    var rate = List.of(new ClientQuotaAlteration.Op("producer_byte_rate", 1000.0));
    List<ClientQuotaAlteration> all = new ArrayList<>();
    for (int i = 0; i < AT_ONCE; i++) {
      String user = round + "-" + i + "x".repeat(100);
      all.add(new ClientQuotaAlteration(new ClientQuotaEntity(Map.of("user", user)), rate));
    }
    return admin.alterClientQuotas(all).all();
  }

  /** Returns how many rounds were taken before the first refusal. */
  private static int floodUntilRefused(IntFunction<KafkaFuture<Void>> round)
      throws InterruptedException {
    for (int i = 0; i < 1000; i++) {
      try {
        round.apply(i).get();
      } catch (ExecutionException e) {
        assertThat(e.getCause())
            .isInstanceOf(PolicyViolationException.class)
            .hasMessageContaining("FRESHET_HEAP_OPTS");
        return i;
      }
    }
    throw new AssertionError("The broker refused nothing");
  }
}
