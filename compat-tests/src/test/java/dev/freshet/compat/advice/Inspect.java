package dev.freshet.compat.advice;

import dev.freshet.compat.harness.Finished;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Runs the tool, and writes what it is to find. */
final class Inspect {
  static final int FOUND = 3;

  private Inspect() {}

  static Finished run(String bootstrap, String... arguments) {
    return Finished.freshet(List.of("inspect", "--bootstrap-server", bootstrap), arguments);
  }

  static void write(
      KafkaProducer<String, String> producer, String topic, int records, IntFunction<String> keys) {
    for (int index = 0; index < records; index++) {
      var unused = producer.send(new ProducerRecord<>(topic, keys.apply(index), "value"));
    }
    producer.flush();
  }
}
