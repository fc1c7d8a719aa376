package dev.freshet.storage.simulation;

import dev.freshet.storage.batch.Batches;
import dev.freshet.storage.batch.Marker;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.codec.Codec;
import java.util.List;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** A batch that was given to a log, with the offsets that it should get. */
record Sent(Kind kind, List<Row> rows, Codec codec, Sender sender, int leaderEpoch, long sentMs) {
  enum Kind {
    PLAIN,
    TRANSACTIONAL,
    COMMIT,
    ABORT
  }

  /** A producer, and its sequence number for the first record. */
  record Sender(long producerId, int epoch, int sequence) {
    static final Sender NONE = new Sender(-1, -1, -1);
  }

  boolean isMarker() {
    return kind == Kind.COMMIT || kind == Kind.ABORT;
  }

  long baseOffset() {
    return rows.get(0).offset();
  }

  long endOffset() {
    return baseOffset() + rows.size();
  }

  RecordBatch toBatch() {
    long producerId = sender.producerId();
    if (isMarker()) {
      return new Marker(kind == Kind.COMMIT, 0).toBatch(producerId, (short) sender.epoch(), sentMs);
    }
    SimpleRecord[] records =
        rows.stream()
            .map(row -> Batches.record(row.timestamp(), row.key(), row.value()))
            .toArray(SimpleRecord[]::new);
    return kind == Kind.TRANSACTIONAL
        ? Batches.transactional(codec, producerId, sender.epoch(), sender.sequence(), records)
        : Batches.of(codec, producerId, sender.epoch(), sender.sequence(), records);
  }
}
