package dev.freshet.compat.clients;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.record.internal.CompressionType;

/** What a record holds, wherever it is stored. Its headers are "NAME=VALUE,...". */
record Message(String key, String value, String headers) {
  /**
   * Records for one codec, every fifth with a null value. librdkafka sends a batch uncompressed if
   * that is smaller, so the keys compress well too: a batch may be a lone tombstone.
   */
  static List<Message> samples(String label, CompressionType codec) {
    return IntStream.range(0, 50)
        .mapToObj(
            i ->
                new Message(
                    "%s-%s-%d-%s".formatted(label, codec, i, "k".repeat(200)),
                    i % 5 == 4 ? null : ("value-" + i).repeat(10 + 4 * i),
                    "codec=" + codec))
        .toList();
  }

  static Message of(ConsumerRecord<String, String> record) {
    String headers =
        Stream.of(record.headers().toArray())
            .map(header -> header.key() + "=" + new String(header.value(), UTF_8))
            .collect(Collectors.joining(","));
    return new Message(record.key(), record.value(), headers);
  }

  /** The line that a client prints for a record. */
  static String line(ConsumerRecord<String, String> record) {
    Message message = of(record);
    return String.join(
        "\t",
        String.valueOf(record.partition()),
        String.valueOf(record.offset()),
        message.key(),
        message.valueOrNullWord(),
        message.headers());
  }

  String valueOrNullWord() {
    return Objects.requireNonNullElse(value, "NULL");
  }
}
