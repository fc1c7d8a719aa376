package dev.freshet.compat.clients;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.record.internal.CompressionType;

/**
 * The clients that compat-tests/clients/run starts. That script describes the lines they exchange.
 */
enum OtherClient {
  KCAT("kcat"),
  KAFKA_PYTHON("kafka-python"),
  CONFLUENT_KAFKA("confluent-kafka"),
  KAFKAJS("kafkajs"),
  SARAMA("sarama"),
  JAVA_2_1("java-2.1.1"),
  JAVA_2_8("java-2.8.2"),
  JAVA_3_9("java-3.9.1");

  private final String id;

  OtherClient(String id) {
    this.id = id;
  }

  List<CompressionType> codecs() {
    return switch (this) {
      case KAFKAJS -> List.of(CompressionType.NONE, CompressionType.GZIP, CompressionType.SNAPPY);
      // It sends zstd in a version of Produce that does not allow it.
      case SARAMA ->
          Stream.of(CompressionType.values())
              .filter(codec -> codec != CompressionType.ZSTD)
              .toList();
      default -> List.of(CompressionType.values());
    };
  }

  Finished produce(
      BrokerProcess broker, Topic topic, CompressionType codec, List<Message> messages) {
    String input =
        messages.stream()
            .map(message -> message.key() + "\t" + message.valueOrNullWord() + "\n")
            .collect(Collectors.joining());
    return run(input, "produce", broker.bootstrap(), topic.name(), codec.name);
  }

  List<String> consume(BrokerProcess broker, Topic topic, String group, int count) {
    return run("", "consume", broker.bootstrap(), topic.name(), group, String.valueOf(count))
        .lines();
  }

  Finished transact(BrokerProcess broker, Topic topic, String group) {
    return run("", "transact", broker.bootstrap(), topic.name(), group);
  }

  private Finished run(String input, String... arguments) {
    var command =
        new ArrayList<>(
            List.of(Checkout.root().resolve("compat-tests/clients/run").toString(), id));
    command.addAll(List.of(arguments));
    return Finished.run(command, input);
  }
}
