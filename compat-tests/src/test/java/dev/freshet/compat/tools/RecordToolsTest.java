package dev.freshet.compat.tools;

import static dev.freshet.compat.tools.Tool.CONSOLE_CONSUMER;
import static dev.freshet.compat.tools.Tool.CONSOLE_PRODUCER;
import static dev.freshet.compat.tools.Tool.CONSUMER_PERF_TEST;
import static dev.freshet.compat.tools.Tool.DELETE_RECORDS;
import static dev.freshet.compat.tools.Tool.GET_OFFSETS;
import static dev.freshet.compat.tools.Tool.PRODUCER_PERF_TEST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tools that write, read, locate and delete records. */
@SharedBroker
class RecordToolsTest {
  @Test
  void theConsoleConsumerPrintsWhatTheConsoleProducerRead(BrokerProcess broker) {
    String topic = "--topic " + broker.createTopic(1).name();

    CONSOLE_PRODUCER
        .run(
            broker,
            topic
                + " --compression-codec zstd --reader-property parse.headers=true --reader-property parse.key=true --reader-property null.marker=NIL",
            "a:1,b:2\tfirst\tone\nNIL\tsecond\tNIL\nc:3\tNIL\tthree\n")
        .assertSuccess();
    Finished consumer =
        CONSOLE_CONSUMER.run(
            broker,
            topic
                + " --from-beginning --max-messages 3 --formatter-property print.offset=true --formatter-property print.headers=true --formatter-property print.key=true");

    assertThat(consumer.rows())
        .containsExactly(
            "Offset:0 a:1,b:2 first one",
            "Offset:1 NO_HEADERS second null",
            "Offset:2 c:3 null three");
  }

  @Test
  void theConsoleConsumerResumesWhereItsGroupStopped(BrokerProcess broker) {
    Topic topic = broker.createTopic(1);
    try (var client = broker.connect()) {
      client.produce(topic, 0, Batch.of("a", "b", "c", "d"));
    }
    String twoMore =
        "--from-beginning --max-messages 2 --topic "
            + topic.name()
            + " --group "
            + Names.unique("group");

    assertThat(CONSOLE_CONSUMER.run(broker, twoMore).lines()).containsExactly("a", "b");
    assertThat(CONSOLE_CONSUMER.run(broker, twoMore).lines()).containsExactly("c", "d");
  }

  @Test
  void getOffsetsFindsTheEndsAndTimes(BrokerProcess broker) {
    Topic topic = broker.createTopic(2);
    long now = System.currentTimeMillis();
    try (var client = broker.connect()) {
      client.produce(
          topic,
          0,
          Batch.of()
              .add(now, null, "a")
              .add(now + 10, null, "b")
              .add(now + 30, null, "c")
              .add(now + 20, null, "d"));
    }
    String name = topic.name();
    String at = "--topic " + name + " --time ";

    assertThat(GET_OFFSETS.run(broker, at + "latest").lines())
        .containsExactly(name + ":0:4", name + ":1:0");
    assertThat(GET_OFFSETS.run(broker, at + "earliest").lines())
        .containsExactly(name + ":0:0", name + ":1:0");
    assertThat(GET_OFFSETS.run(broker, at + (now + 5)).lines()).containsExactly(name + ":0:1");
    assertThat(GET_OFFSETS.run(broker, at + "max-timestamp").lines())
        .containsExactly(name + ":0:2");
  }

  @Test
  void thePerformanceToolsMoveEveryRecord(BrokerProcess broker) {
    String load = "--num-records 8192 --topic " + broker.createTopic(3).name();

    Finished producer =
        PRODUCER_PERF_TEST.run(broker, load + " --record-size 1024 --throughput -1");
    assertThat(producer.lines()).last(STRING).startsWith("8192 records sent, ");

    Finished consumer = CONSUMER_PERF_TEST.run(broker, load + " --hide-header --timeout 80000");
    // The third column counts MiB and the fifth records.
    assertThat(consumer.lines())
        .singleElement(STRING)
        .matches("([^,]+, ){2}8\\.0000, [^,]+, 8192, .*");
  }

  @Test
  void deleteRecordsMovesTheStartOfEachPartitionThatItCan(
      BrokerProcess broker, @TempDir Path folder) throws IOException {
    Topic topic = broker.createTopic(3);
    try (var client = broker.connect()) {
      for (int partition = 0; partition < 3; partition++) {
        client.produce(topic, partition, Batch.of("a", "b", "c"));
      }
    }
    String name = topic.name();
    Path plan =
        Files.writeString(
            folder.resolve("plan.json"),
            """
        {"version": 1, "partitions": [
          {"topic": "NAME", "partition": 0, "offset": 2},
          {"topic": "NAME", "partition": 1, "offset": -1},
          {"topic": "NAME", "partition": 2, "offset": 4}]}
        """
                .replace("NAME", name));

    Finished deletion =
        DELETE_RECORDS.run(
            "--bootstrap-server", broker.bootstrap(), "--offset-json-file", plan.toString());

    assertThat(deletion.rows())
        .contains(
            "partition: " + name + "-0 low_watermark: 2",
            "partition: " + name + "-1 low_watermark: 3")
        .anySatisfy(
            row -> assertThat(row).contains(name + "-2 error:", "OffsetOutOfRangeException"));
    assertThat(GET_OFFSETS.run(broker, "--time earliest --topic " + name).lines())
        .containsExactly(name + ":0:2", name + ":1:3", name + ":2:0");
    assertThat(
            CONSOLE_CONSUMER
                .run(broker, "--partition 0 --offset earliest --max-messages 1 --topic " + name)
                .lines())
        .containsExactly("c");
  }
}
