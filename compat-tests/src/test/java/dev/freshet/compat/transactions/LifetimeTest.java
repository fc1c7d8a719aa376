package dev.freshet.compat.transactions;

import static dev.freshet.compat.harness.AdminCalls.setConfig;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Answers;
import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Transactions over time: timeouts, compaction, crashes and the end of a producer's epochs. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LifetimeTest {
  private static final Map<String, String> COMPACTED =
      Map.of(
          "cleanup.policy", "compact", "internal.segment.bytes", "100", "delete.retention.ms", "0");

  @AutoClose
  private final BrokerProcess broker =
      BrokerProcess.create()
          .set("offsets.topic.num.partitions", 1)
          .set("transaction.state.log.num.partitions", 2)
          .set("transaction.abort.timed.out.transaction.cleanup.interval.ms", 100)
          .set("log.initial.task.delay.ms", 0)
          .set("log.cleaner.backoff.ms", 50)
          .set("log.cleaner.dedupe.buffer.size", 4 << 20)
          .set("log.cleaner.min.cleanable.ratio", 0);

  @BeforeAll
  void start() {
    broker.start();
  }

  @ParameterizedTest
  @EnumSource
  void aTransactionThatTimesOutIsAbortedAndItsProducerCanRecover(Protocol protocol) {
    Topic topic = broker.createTopic(1);
    var offsets = new GroupOffsets(topic);
    try (var producer = new RawProducer(broker, protocol)) {
      offsets.commit(producer.client, 1);
      producer.timeoutMs = 4000;
      producer.start().send(topic, "slow");
      producer.sendOffset(offsets.group(), topic, 2);

      producer.awaitState("CompleteAbort");

      assertThat(offsets.stable(producer.client)).isEqualTo(1);
      assertThat(producer.produce(protocol.produceVersion, topic, "late"))
          .isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
      assertThat(producer.end(true))
          .isEqualTo(protocol == Protocol.OLD ? Errors.PRODUCER_FENCED : Errors.INVALID_TXN_STATE);
      producer.timeoutMs = 600_000;
      assertThat(producer.init(5)).isEqualTo(Errors.NONE);
      producer.send(topic, "quick");
      producer.commit();
    }
    assertThat(Committed.values(broker, topic, 1)).containsExactly("quick");
  }

  @Test
  void compactionStopsAtAnOpenTransactionAndNeverLetsAnAbortedRecordWin() {
    Topic topic = broker.createTopic(1, COMPACTED);
    try (var producer = new RawProducer(broker, Protocol.V2).start();
        var open = new RawProducer(broker, Protocol.OLD).start()) {
      producer.send(topic, 0, "a", "replaced");
      producer.send(topic, 0, "a", "kept a");
      producer.send(topic, 0, "b", "kept b");
      producer.commit();
      producer.send(topic, 0, "a", "aborted");
      producer.abort();
      producer.client.produce(topic, 0, Batch.of().add(1, "filler", "x"));
      open.send(topic, 0, "b", "undecided");

      awaitGone(producer.client, topic, "replaced", "aborted");
      assertThat(stored(producer.client, topic)).contains("kept a", "kept b", "undecided");

      open.abort();
      awaitGone(producer.client, topic, "undecided");
    }
    assertThat(Committed.values(broker, topic, 1)).containsOnly("kept a", "kept b", "x");
  }

  @Test
  @Differs("timeout-after-crash")
  void aKillLeavesEachTransactionAsItsProducerKnowsIt() throws Exception {
    Topic topic = broker.createTopic(2);
    var overtaken = new GroupOffsets(topic);
    var pending = new GroupOffsets(topic);
    try (var decided = new RawProducer(broker, Protocol.V2).start();
        var resumed = new RawProducer(broker, Protocol.OLD).start();
        var retry = decided.twin()) {
      decided.sendOffset(overtaken.group(), topic, 1);
      overtaken.commit(decided.client, 2);
      decided.send(topic, 1, null, "decided");
      decided.commit();
      compactOffsets(decided.client, overtaken.topic());
      retry.producerId = decided.producerId;
      retry.epoch = decided.epoch;
      resumed.send(topic, "before");
      resumed.sendOffset(pending.group(), topic, 3);
      decided.send(topic, "just decided");
      assertThat(decided.end(true)).isEqualTo(Errors.NONE);

      broker.kill();
      broker.start().awaitServed(topic, 2);
      resumed.reconnect();
      retry.reconnect();

      assertThat(overtaken.stable(resumed.client)).isEqualTo(2);
      assertThat(pending.fetch(resumed.client, 9, true).errorCode())
          .isEqualTo(Errors.UNSTABLE_OFFSET_COMMIT.code());
      resumed.send(topic, "after");
      resumed.commit();
      assertThat(pending.stable(resumed.client)).isEqualTo(3);
      assertThat(Committed.values(broker, topic, 2))
          .containsExactly("before", "just decided", "after", "decided");
      assertThat(retry.end(true)).isEqualTo(Errors.NONE);
      assertThat(retry.epoch).isEqualTo(decided.epoch);
    }
  }

  @Test
  @Differs("timeout-after-crash")
  void aTransactionThatACrashLeftOpenTimesOutThoughNobodyAsksItsCoordinator() {
    Topic topic = broker.createTopic(1);
    var offsets = new GroupOffsets(topic);
    try (var producer = new RawProducer(broker, Protocol.V2)) {
      offsets.commit(producer.client, 1);
      producer.timeoutMs = 4000;
      producer.start().send(topic, "abandoned");
      producer.sendOffset(offsets.group(), topic, 2);
      producer.client.produce(topic, 0, Batch.of("held back"));

      broker.kill();
      broker.start().awaitServed(topic, 1);
      producer.reconnect();

      assertThat(Committed.values(broker, topic, 1)).containsExactly("held back");
      assertThat(offsets.stable(producer.client)).isEqualTo(1);
      assertThat(producer.end(true)).isEqualTo(Errors.INVALID_TXN_STATE);
    }
  }

  @Test
  @Differs("init-after-restart")
  void aRequestForTheNextEpochCanBeRetriedAcrossARestart() {
    try (var producer = new RawProducer(broker, Protocol.OLD).start();
        var retry = producer.twin()) {
      assertThat(producer.init(5)).isEqualTo(Errors.NONE);

      broker.kill();
      broker.start();
      retry.reconnect();

      assertThat(retry.init(5)).isEqualTo(Errors.NONE);
      assertThat(retry.epoch).isEqualTo(producer.epoch);
    }
  }

  @Test
  @Tag("heavy")
  void aProducerWhoseEpochsRunOutMovesToANewId() {
    Topic topic = broker.createTopic(1);
    try (var producer = new RawProducer(broker, Protocol.V2).start()) {
      long firstId = producer.producerId;
      while (producer.epoch < Short.MAX_VALUE - 1) {
        assertThat(producer.init(5)).isEqualTo(Errors.NONE);
      }
      producer.send(topic, "last");
      try (var retry = producer.twin()) {
        producer.commit();

        assertThat(producer.producerId).isNotEqualTo(firstId);
        assertThat(producer.epoch).isZero();
        assertThat(retry.end(true)).isEqualTo(Errors.NONE);
        assertThat(retry.producerId).isEqualTo(producer.producerId);
      }
      producer.send(topic, "first");
      producer.commit();
    }
    assertThat(Committed.values(broker, topic, 1)).containsExactly("last", "first");
  }

  /** Commits for another group until the cleaner has passed what the offsets topic holds now. */
  private void compactOffsets(RawClient client, Topic topic) throws Exception {
    var offsetsTopic = new Topic("__consumer_offsets", Uuid.ZERO_UUID);
    try (var admin = broker.admin()) {
      var resource = new ConfigResource(ConfigResource.Type.TOPIC, offsetsTopic.name());
      setConfig(admin, resource, "segment.ms", 1);
    }
    var filler = new GroupOffsets(topic);
    long fillerOffset = client.endOffset(offsetsTopic, 0);
    Eventually.holds(
        () -> {
          filler.commit(client, 0);
          var request = Requests.fetch(offsetsTopic, Requests.readFrom(0, fillerOffset));
          assertThat(Answers.records(client.fetch(request, 12)))
              .noneMatch(record -> record.offset() == fillerOffset);
        });
  }

  private static void awaitGone(RawClient client, Topic topic, String... values) {
    Eventually.holds(
        () -> {
          client.produce(topic, 0, Batch.of().add(1, "filler", "x"));
          client.produce(topic, 0, Batch.of().add(1, "filler", "x"));
          assertThat(stored(client, topic)).doesNotContain(values);
        });
  }

  /** Every value, aborted or not, and the markers' too. */
  private static List<String> stored(RawClient client, Topic topic) {
    var values = new ArrayList<String>();
    for (long offset = 0, end = client.endOffset(topic, 0); offset < end; ) {
      PartitionData answer = client.fetch(topic, 0, offset);
      values.addAll(Answers.values(answer));
      offset =
          Answers.batches(answer).stream()
              .mapToLong(batch -> batch.nextOffset())
              .max()
              .orElseThrow();
    }
    return values;
  }
}
