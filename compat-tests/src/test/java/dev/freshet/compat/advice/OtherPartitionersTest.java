package dev.freshet.compat.advice;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.SharedBroker;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the tool's hashes to what real clients do. */
@Tag("clients")
@FreshetOnly
@SharedBroker
class OtherPartitionersTest {
  private static final int KEYS = 600;
  private static final String LINES =
      IntStream.range(0, KEYS)
          .mapToObj(index -> key(index) + "\tvalue\n")
          .collect(Collectors.joining());

  private final BrokerProcess broker;

  OtherPartitionersTest(BrokerProcess broker) {
    this.broker = broker;
  }

  private static String key(int index) {
    return "kundé-" + index;
  }

  @ParameterizedTest
  @CsvSource({
    "kcat, crc32, 3",
    "sarama, fnv1a, 3",
    "kafka-python, murmur2, 0",
    "kafkajs, murmur2, 0"
  })
  void theSameKeysFromJavaAndFromAnotherClient(String client, String partitioner, int status) {
    String java = writtenByJava();
    String other = broker.createTopic(6).name();
    String script = Checkout.root().resolve("compat-tests/clients/run").toString();
    Finished.run(List.of(script, client, "produce", broker.bootstrap(), other, "none"), LINES)
        .assertSuccess();

    Finished run = Inspect.run(broker.bootstrap(), java, other);

    assertThat(run.status()).as(run.out() + run.err()).isEqualTo(status);
    assertThat(run.out().substring(run.out().indexOf("Topic " + other)))
        .contains("100.0% of the keys fit " + partitioner + " over 6");
    if (status == Inspect.FOUND) {
      assertThat(run.out())
          .contains(
              "not-co-partitioned: ", "of 600 keys seen in both", "murmur2_random", "1 finding");
    }
  }

  @ParameterizedTest
  @CsvSource({"murmur2_random, murmur2", "fnv1a_random, fnv1a"})
  void theAdvisedSettingsDoWhatIsSaidOfThem(String setting, String partitioner) {
    String topic = broker.createTopic(6).name();
    Finished.run(
            List.of(
                "kcat",
                "-P",
                "-b",
                broker.bootstrap(),
                "-t",
                topic,
                "-K",
                "\t",
                "-X",
                "partitioner=" + setting),
            LINES)
        .assertSuccess();

    assertThat(Inspect.run(broker.bootstrap(), topic).out())
        .contains("100.0% of the keys fit " + partitioner + " over 6", "No finding");
  }

  private String writtenByJava() {
    String topic = broker.createTopic(6).name();
    try (var producer = broker.producer()) {
      Inspect.write(producer, topic, KEYS, OtherPartitionersTest::key);
    }
    return topic;
  }
}
