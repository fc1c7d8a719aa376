package dev.freshet.compat.delivery;

import static dev.freshet.compat.delivery.RawWorker.RELEASE;
import static dev.freshet.compat.delivery.RawWorker.RENEW;
import static dev.freshet.compat.delivery.RawWorker.partitionIn;
import static dev.freshet.compat.delivery.RawWorker.rangesIn;
import static dev.freshet.compat.harness.AdminCalls.setConfig;
import static dev.freshet.compat.harness.Answers.values;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What needs a broker with settings of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LimitsTest {
  private final BrokerProcess broker =
      BrokerProcess.create()
          .set("group.share.max.share.sessions", 2)
          .set("group.share.max.size", 2)
          .set("group.share.min.record.lock.duration.ms", 1000)
          .set("log.cleaner.backoff.ms", 50);
  private Admin admin;

  @BeforeAll
  void start() {
    admin = broker.start().admin();
  }

  @AfterAll
  void stop() {
    admin.close();
    broker.close();
  }

  @Test
  void aThirdSessionWaitsUntilAnotherHasGone() {
    ShareQueue queue = queueOf(broker.createTopic(1));
    try (var first = inSession(queue);
        var third = new RawWorker(broker, queue)) {
      try (var second = inSession(queue)) {
        assertThat(open(third)).isEqualTo(Errors.SHARE_SESSION_LIMIT_REACHED);
        assertThat(first.fetchOnce()).isEqualTo(second.fetchOnce()).isEmpty();
      }

      Eventually.holds(() -> assertThat(open(third)).isEqualTo(Errors.NONE));
    }
  }

  @Test
  void anExpiredLockWakesAWaitingFetchAndCannotBeRenewed() {
    ShareQueue queue = queueOf(broker.createTopic(1)).set("share.record.lock.duration.ms", 1000);
    try (var slow = inSession(queue);
        var other = inSession(queue)) {
      slow.client.produce(queue.topic(), 0, Batch.of("job"));
      slow.acquire();

      var answer = other.call(other.fetchRequest().setMaxWaitMs(600_000));

      assertThat(rangesIn(partitionIn(answer))).containsExactly("0-0#2");
      assertThat(slow.acknowledge(0, 0, RENEW)).isEqualTo(Errors.INVALID_RECORD_STATE);
    }
  }

  @Test
  void aReleasedRecordThatCompactionRemovedHoldsNothingBack() {
    var eager =
        Map.of("cleanup.policy", "compact", "segment.ms", "1", "min.cleanable.dirty.ratio", "0");
    ShareQueue queue = queueOf(broker.createTopic(1, eager));
    long nowMs = System.currentTimeMillis();
    try (var worker = inSession(queue)) {
      worker.client.produce(queue.topic(), 0, Batch.of().add(nowMs, "key", "old"));
      worker.acquire();
      worker.acknowledge(0, 0, RELEASE);
      Eventually.holds(
          () -> {
            var next = Batch.of().add(System.currentTimeMillis(), "key", "new");
            worker.client.produce(queue.topic(), 0, next);
            assertThat(values(worker.client.fetch(queue.topic(), 0, 0))).doesNotContain("old");
          });
    }

    try (var worker = queue.worker(Map.of("share.acknowledgement.mode", "implicit"))) {
      assertThat(ShareQueue.next(worker)).allMatch(record -> record.value().equals("new"));
      Eventually.holds(
          () -> {
            worker.poll(Duration.ofMillis(50));
            assertThat(queue.lag()).contains(0L);
          });
    }
  }

  @Test
  @FreshetOnly // The connection is not read for the throttle time, which is hours.
  void aClientOverItsFetchQuotaAcquiresNothing() throws Exception {
    ShareQueue queue = queueOf(broker.createTopic(1));
    var client = new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, "greedy"));
    var rate = new ClientQuotaAlteration.Op("consumer_byte_rate", 10.0);
    admin.alterClientQuotas(List.of(new ClientQuotaAlteration(client, List.of(rate)))).all().get();
    try (var first = inSession(queue);
        var second = inSession(queue)) {
      first.client.produce(queue.topic(), 0, Batch.of("x".repeat(100_000)));
      first.client.produce(queue.topic(), 0, Batch.of("y"));
      first.client.clientId("greedy");
      second.client.clientId("greedy");

      var served = first.call(first.fetchRequest().setMaxWaitMs(60_000));
      var refused = second.call(second.fetchRequest());

      assertThat(rangesIn(partitionIn(served))).containsExactly("0-0#1");
      assertThat(rangesIn(partitionIn(refused))).isEmpty();
      assertThat(List.of(served.throttleTimeMs(), refused.throttleTimeMs())).allMatch(ms -> ms > 0);
    }
  }

  @Test
  @Differs("live-share-defaults")
  void theBrokersLockDurationChangesLive() throws Exception {
    var cluster = new ConfigResource(ConfigResource.Type.BROKER, "");
    try (var worker = inSession(queueOf(broker.createTopic(1)))) {
      setConfig(admin, cluster, "group.share.record.lock.duration.ms", 45_000);

      assertThat(worker.call(worker.fetchRequest()).acquisitionLockTimeoutMs()).isEqualTo(45_000);
    }
  }

  private ShareQueue queueOf(Topic topic) {
    return ShareQueue.create(admin, broker.bootstrap(), topic).fromZero();
  }

  /** The sessions of the test before may still be on their way out. */
  private RawWorker inSession(ShareQueue queue) {
    var worker = new RawWorker(broker, queue);
    Eventually.holds(() -> assertThat(open(worker)).isEqualTo(Errors.NONE));
    return worker;
  }

  private static Errors open(RawWorker worker) {
    worker.sessionEpoch = 0;
    return Errors.forCode(worker.call(worker.fetchRequest()).errorCode());
  }
}
