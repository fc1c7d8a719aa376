package dev.freshet.compat.delivery;

import static dev.freshet.compat.delivery.RawWorker.ACCEPT;
import static dev.freshet.compat.delivery.RawWorker.REJECT;
import static dev.freshet.compat.delivery.RawWorker.RELEASE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Answers;
import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.ClusterProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.Topic;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.Record;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeadLetterTest extends OneQueue {
  private static final String NAME = "errors.deadletterqueue.topic.name";
  private static final String COPY = "errors.deadletterqueue.copy.record.enable";
  private static final String ENABLE = "errors.deadletterqueue.group.enable";

  @Test
  void rejectedAndExhaustedRecordsAreCopiedWithWhereTheyCameFrom() {
    Topic letters = broker.createTopic(Names.unique("dlq.jobs"), 1, Map.of(ENABLE, "true"));
    queue.set(NAME, letters.name()).set(COPY, true).set("share.delivery.count.limit", 2);
    log.append(Batch.of("fine", "rejected", "exhausted").codec(CompressionType.LZ4));

    ann.acquire();
    ann.acknowledge(0, 2, ACCEPT, REJECT, RELEASE);
    awaitLetters(broker, letters, 1);
    ann.acquire();
    ann.acknowledge(2, 2, RELEASE);

    List<Record> stored = awaitLetters(broker, letters, 2);
    assertThat(stored).map(letter -> text(letter.value())).containsExactly("rejected", "exhausted");
    assertThat(headersOf(stored.get(1)))
        .containsEntry("__dlq.errors.topic", log.topic().name())
        .containsEntry("__dlq.errors.partition", "0")
        .containsEntry("__dlq.errors.offset", "2")
        .containsEntry("__dlq.errors.group", queue.group())
        .containsEntry("__dlq.errors.delivery.count", "2")
        .containsKey("__dlq.errors.message");
    queue.awaitNoLag();
  }

  @Test
  void aLetterHoldsNoCopyUnlessTheGroupAsks() {
    Topic letters = broker.createTopic(Names.unique("dlq.jobs"), 1, Map.of(ENABLE, "true"));
    queue.set(NAME, letters.name());

    rejectAll(Batch.of("secret"), 1);

    assertThat(awaitLetters(broker, letters, 1).get(0).value()).isNull();
  }

  @Test
  void lettersAreCutToTheTopicsLargestBatch() {
    var configs = Map.of(ENABLE, "true", "max.message.bytes", "2000");
    Topic letters = broker.createTopic(Names.unique("dlq.jobs"), 1, configs);
    queue.set(NAME, letters.name()).set(COPY, true);
    String kilobyte = "x".repeat(1000);

    rejectAll(Batch.of(kilobyte, kilobyte, kilobyte), 3);

    assertThat(awaitLetters(broker, letters, 3)).allMatch(each -> each.valueSize() == 1000);
  }

  @Test
  void aRecordThatIsTooLargeForTheTopicStillGetsALetter() {
    var configs = Map.of(ENABLE, "true", "max.message.bytes", "2000");
    Topic letters = broker.createTopic(Names.unique("dlq.jobs"), 1, configs);
    queue.set(NAME, letters.name()).set(COPY, true);

    rejectAll(Batch.of("small", "x".repeat(5000), "small"), 3);

    assertThat(awaitLetters(broker, letters, 3)).map(Record::valueSize).containsExactly(5, -1, 5);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void nothingIsWrittenToATopicWithoutBothThePrefixAndTheConfig(boolean hasPrefix) {
    String name = Names.unique(hasPrefix ? "dlq.jobs" : "payments");
    Topic other = broker.createTopic(name, 1, Map.of(ENABLE, "" + !hasPrefix));
    queue.set(NAME, name);

    rejectAll(Batch.of("job"), 1);

    queue.awaitNoLag();
    assertThat(log.client().endOffset(other, 0)).isZero();
  }

  @Test
  @Tag("heavy")
  @Differs("dead-letters-kept")
  void aLetterWaitsForItsTopicsLeaderThroughACrashOfItsSender() throws Exception {
    try (var cluster = ClusterProcess.create(3).start();
        var own = cluster.admin()) {
      Topic jobs = cluster.createTopic(new NewTopic("jobs", Map.of(0, List.of(1))));
      var wanted = new NewTopic("dlq.jobs", Map.of(0, List.of(2))).configs(Map.of(ENABLE, "true"));
      Topic letters = cluster.createTopic(wanted);
      var far = ShareQueue.create(own, cluster.bootstrap(), jobs).set(NAME, "dlq.jobs").fromZero();
      try (var worker = new RawWorker(cluster.node(1), far)) {
        worker.client.produce(jobs, 0, Batch.of("job"));
        worker.acquire();
        cluster.node(2).stop();
        assertThat(worker.acknowledge(0, 0, REJECT)).isEqualTo(Errors.NONE);
      }

      cluster.node(1).kill();
      cluster.start().awaitInSync();

      try (var worker = new RawWorker(cluster.node(1), far)) {
        assertThat(worker.fetchOnce()).isEmpty();
        awaitLetters(cluster.node(2), letters, 1);
      }
      far.awaitNoLag();
    }
  }

  @Test
  @Tag("heavy")
  void aBrokerThatIsToldToCreatesTheTopic() throws Exception {
    try (var own =
            BrokerProcess.create()
                .set("errors.deadletterqueue.auto.create.topics.enable", true)
                .start();
        var ownAdmin = own.admin()) {
      var jobs = ShareQueue.create(ownAdmin, own.bootstrap(), own.createTopic(1));
      try (var worker = new RawWorker(own, jobs.set(NAME, "dlq.new").fromZero())) {
        worker.client.produce(jobs.topic(), 0, Batch.of("job"));
        worker.acquire();
        worker.acknowledge(0, 0, REJECT);

        var made = new Topic("dlq.new", Uuid.ZERO_UUID);
        Eventually.holds(() -> assertThat(worker.client.endOffset(made, 0)).isOne());
      }
    }
  }

  private void rejectAll(Batch batch, int count) {
    log.append(batch);
    ann.acquire();
    assertThat(ann.acknowledge(0, count - 1, REJECT)).isEqualTo(Errors.NONE);
  }

  private static List<Record> awaitLetters(BrokerProcess leader, Topic topic, int count) {
    try (var client = leader.connect()) {
      Eventually.holds(() -> assertThat(client.endOffset(topic, 0)).isEqualTo(count));
      return Answers.records(client.fetch(topic, 0, 0));
    }
  }

  private static Map<String, String> headersOf(Record letter) {
    return Arrays.stream(letter.headers())
        .collect(Collectors.toMap(each -> each.key(), each -> new String(each.value(), UTF_8)));
  }

  private static String text(ByteBuffer bytes) {
    return UTF_8.decode(bytes).toString();
  }
}
