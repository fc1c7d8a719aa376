package dev.freshet.compat.tools;

import static dev.freshet.compat.tools.Tool.CONSOLE_CONSUMER;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.Topic;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/**
 * Kafka's decoders read what one group left in __consumer_offsets, from its join to its deletion.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OffsetsTopicToolsTest {
  private static final String OFFSETS = "__consumer_offsets";
  private static final String OFFSET_KEY =
      "{\"group\":\"readers\",\"topic\":\"events\",\"partition\":0}";
  private static final String GROUP_KEY = "{\"group\":\"readers\"}";

  @AutoClose
  private final BrokerProcess broker =
      BrokerProcess.create().set("offsets.topic.num.partitions", 1);

  private Topic topic;
  private String memberId;

  @BeforeAll
  void joinCommitLeaveAndDelete() throws Exception {
    topic = broker.start().createTopic("events", 1, Map.of());
    try (var consumer = broker.consumer(Map.of("group.id", "readers", "client.id", "reader"))) {
      consumer.subscribe(List.of(topic.name()));
      Eventually.holds(
          () -> {
            consumer.poll(Duration.ofMillis(100));
            assertThat(consumer.assignment()).isNotEmpty();
          });
      memberId = consumer.groupMetadata().memberId();
      consumer.commitSync(
          Map.of(topic.partition(0), new OffsetAndMetadata(42, Optional.of(0), "note")));
    }
    try (var admin = broker.admin()) {
      admin.deleteConsumerGroups(List.of("readers")).all().get();
    }
  }

  @Test
  void theOffsetsFormatterShowsTheCommitAndItsTombstone() throws IOException {
    List<JsonNode> records = consume("OffsetsMessageFormatter");

    assertThat(records)
        .map(record -> record.at("/key/data").toString())
        .containsExactly(OFFSET_KEY, OFFSET_KEY);
    assertThat(records.get(0).at("/value/data").toString())
        .startsWith("{\"offset\":42,\"leaderEpoch\":0,\"metadata\":\"note\",\"commitTimestamp\":")
        .contains("\"topicId\":\"" + topic.id() + "\"");
    assertThat(records.get(1).get("value").isNull()).isTrue();
  }

  @Test
  void theGroupMetadataFormatterShowsEachGenerationAndTheTombstone() throws IOException {
    List<JsonNode> records = consume("GroupMetadataMessageFormatter");

    assertThat(records).map(record -> record.at("/key/data").toString()).containsOnly(GROUP_KEY);
    int last = records.size() - 1;
    JsonNode stable = records.get(last - 2).at("/value/data");
    assertThat(stable.toString())
        .startsWith(
            "{\"protocolType\":\"consumer\",\"generation\":1,\"protocol\":\"range\",\"leader\":\""
                + memberId
                + "\"");
    assertThat(stable.get("members"))
        .singleElement()
        .asString()
        .contains(
            memberId,
            "\"clientId\":\"reader\"",
            "\"clientHost\":\"/127.0.0.1\"",
            "\"sessionTimeout\":45000");
    assertThat(records.get(last - 1).at("/value/data").toString())
        .contains("\"generation\":2,", "\"members\":[]");
    assertThat(records.get(last).get("value").isNull()).isTrue();
  }

  @Test
  void dumpLogDecodesTheSegment() {
    List<Path> segments = new PartitionFolder(broker, OFFSETS).files(".log");

    assertThat(PartitionFolder.dump(segments, "--offsets-decoder"))
        .anySatisfy(line -> assertThat(line).contains(GROUP_KEY, "\"leader\":\"" + memberId))
        .anySatisfy(line -> assertThat(line).contains(OFFSET_KEY, "\"offset\":42,"))
        .anySatisfy(line -> assertThat(line).contains(OFFSET_KEY).endsWith("<DELETE>"))
        .anySatisfy(line -> assertThat(line).contains(GROUP_KEY).endsWith("<DELETE>"));
  }

  private List<JsonNode> consume(String formatter) throws IOException {
    long count;
    try (var client = broker.connect()) {
      count = client.endOffset(new Topic(OFFSETS, Uuid.ZERO_UUID), 0);
    }
    Finished consumer =
        CONSOLE_CONSUMER.run(
            broker,
            "--topic "
                + OFFSETS
                + " --partition 0 --offset earliest --max-messages "
                + count
                + " --formatter org.apache.kafka.tools.consumer."
                + formatter);
    String json = String.join("\n", consumer.lines());
    return new ObjectMapper().readerFor(JsonNode.class).<JsonNode>readValues(json).readAll();
  }
}
