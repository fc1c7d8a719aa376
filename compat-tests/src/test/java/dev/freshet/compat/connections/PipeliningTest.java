package dev.freshet.compat.connections;

import static dev.freshet.compat.harness.Answers.partitions;
import static dev.freshet.compat.harness.Answers.values;
import static dev.freshet.compat.harness.Requests.readFrom;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.record.internal.CompressionType;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

@SharedBroker
class PipeliningTest {
  private final Topic topic;
  @AutoClose private final RawClient client;

  PipeliningTest(BrokerProcess broker) {
    topic = broker.createTopic(2);
    client = broker.connect();
  }

  @Test
  void answersAndRecordsKeepTheirOrderBehindAWaitingFetch() {
    List<String> sent = IntStream.range(0, 1_000).mapToObj(i -> "record " + i).toList();
    var burst = new ByteArrayOutputStream();
    burst.writeBytes(client.frame(Requests.fetch(topic, readFrom(1, 0)).setMaxWaitMs(300), 12));
    burst.writeBytes(client.frame(new MetadataRequestData(), 12));
    sent.forEach(value -> burst.writeBytes(client.frame(produce(value), 12)));

    // The broker may stop reading until its answers are taken.
    var writing =
        CompletableFuture.runAsync(
            () -> client.write(burst.toByteArray()), task -> new Thread(task).start());

    assertThat(values(partitions(client.receive()).get(0))).isEmpty();
    assertThat(client.<MetadataResponseData>receive().brokers()).hasSize(1);
    for (int offset = 0; offset < sent.size(); offset++) {
      ProduceResponseData answer = client.receive();
      assertThat(answer.responses().iterator().next().partitionResponses().get(0).baseOffset())
          .isEqualTo(offset);
    }
    writing.join();
    assertThat(values(client.fetch(topic, 0, 0))).isEqualTo(sent);
  }

  @Test
  void anEndOffsetIsNotOlderThanTheFetchAnsweredBeforeIt(BrokerProcess broker) {
    client.send(Requests.fetch(topic, readFrom(0, 0)).setMaxWaitMs(600_000), 12);
    client.send(Requests.listOffsets(topic.name(), 0, Requests.LATEST), 7);
    assertThat(client.staysSilentFor(Duration.ofMillis(200))).isTrue();

    try (var producer = broker.connect()) {
      producer.produce(topic, 0, Batch.of("a"));
    }

    assertThat(partitions(client.receive()).get(0).highWatermark()).isEqualTo(1);
    ListOffsetsResponseData latest = client.receive();
    assertThat(latest.topics().get(0).partitions().get(0).offset()).isEqualTo(1);
  }

  @Test
  void writesOfEveryAcksAndSizeKeepTheirOrder() {
    var sent = new ArrayList<String>();
    for (int i = 0; i < 30; i++) {
      String value = i + "x".repeat(i % 4 == 0 ? 100_000 : 1);
      var batch = Batch.of(value).codec(i % 5 == 0 ? CompressionType.GZIP : CompressionType.NONE);
      client.send(Requests.produce(topic, 0, batch.bytes()).setAcks((short) (1 - i % 3)), 12);
      sent.add(value);
    }
    for (int answered = 0; answered < 20; answered++) {
      client.receive();
    }

    assertThat(values(client.fetch(topic, 0, 0))).isEqualTo(sent);
  }

  @Test
  void acksZeroGetsNoAnswerAndHoldsUpNone() {
    client.send(produce("a").setAcks((short) 0), 12);
    client.send(produce("b").setAcks((short) 0), 12);

    assertThat(client.produce(topic, 0, Batch.of("c")).baseOffset()).isEqualTo(2);
    assertThat(values(client.fetch(topic, 0, 0))).containsExactly("a", "b", "c");
  }

  @Test
  void acksZeroClosesTheConnectionIfThePartitionIsUnknown() {
    client.send(Requests.produce(topic, 7, Batch.of("a").bytes()).setAcks((short) 0), 12);

    assertThat(client.isClosedByBroker()).isTrue();
  }

  @Test
  void acksZeroClosesTheConnectionIfTheBatchIsRefused() {
    byte[] corrupt = Batch.of("a").bytes();
    corrupt[Batch.CRC_AT] ^= 1;

    client.send(Requests.produce(topic, 0, corrupt).setAcks((short) 0), 12);

    assertThat(client.isClosedByBroker()).isTrue();
  }

  @Test
  void acksZeroWritesAreStoredThoughTheClientLeavesAtOnce(BrokerProcess broker) {
    try (var hasty = broker.connect()) {
      for (int i = 0; i < 100; i++) {
        hasty.send(produce("record " + i).setAcks((short) 0), 12);
      }
    }

    Eventually.holds(() -> assertThat(client.endOffset(topic, 0)).isEqualTo(100));
  }

  private ProduceRequestData produce(String value) {
    return Requests.produce(topic, 0, Batch.of(value).bytes());
  }
}
