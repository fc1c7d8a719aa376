package dev.freshet.compat.faults;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** What the clients did and were told. Any thread may add to it. */
final class History {
  /** A record at its place. The offset is -1 if no answer told it. Values are unique in a topic. */
  record Entry(TopicPartition partition, long offset, String value) {
    static Entry of(ConsumerRecord<String, String> record) {
      var partition = new TopicPartition(record.topic(), record.partition());
      return new Entry(partition, record.offset(), record.value());
    }
  }

  enum Outcome {
    ACKNOWLEDGED,
    /** Its commit was never asked for. */
    ABORTED,
    UNKNOWN
  }

  /** One plain write, or all of one transaction. A writer adds these in the order of sending. */
  record Write(String writer, List<Entry> entries, Outcome outcome) {}

  /** A record that a reader got. Each reader starts at the beginning, and never seeks. */
  record Read(String reader, Entry entry) {}

  /** An offset of a series that must never fall, asked for and answered at two {@link #now}s. */
  record Sighting(String series, long offset, long askedAt, long answeredAt) {}

  final Queue<Write> writes = new ConcurrentLinkedQueue<>();
  final Queue<Read> reads = new ConcurrentLinkedQueue<>();
  final Queue<Sighting> sightings = new ConcurrentLinkedQueue<>();

  /** Errors that reached an application, although its client was told to keep trying. */
  final Queue<String> errors = new ConcurrentLinkedQueue<>();

  private final AtomicLong ticks = new AtomicLong();

  /** The series of a group's committed offset. */
  static String committed(String group, TopicPartition partition) {
    return "the offset of group " + group + " in " + partition;
  }

  /** A moment after all earlier ones. */
  long now() {
    return ticks.incrementAndGet();
  }

  void saw(String series, long offset, long askedAt) {
    sightings.add(new Sighting(series, offset, askedAt, now()));
  }
}
