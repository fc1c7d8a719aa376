package dev.freshet.storage.simulation;

import dev.freshet.storage.batch.Batches;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.codec.Codec;
import java.util.List;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** A batch that was given to a log, with the offsets that it should get. */
record Sent(List<Row> rows, Codec codec, Sender sender, int leaderEpoch, long sentMs) {
  /** An idempotent producer, and its sequence number for the first record. */
  record Sender(long producerId, int epoch, int sequence) {
    static final Sender NONE = new Sender(-1, -1, -1);
  }

  long baseOffset() {
    return rows.get(0).offset();
  }

  long endOffset() {
    return baseOffset() + rows.size();
  }

  RecordBatch toBatch() {
    SimpleRecord[] records =
        rows.stream()
            .map(row -> Batches.record(row.timestamp(), row.key(), row.value()))
            .toArray(SimpleRecord[]::new);
    return Batches.of(codec, sender.producerId(), sender.epoch(), sender.sequence(), records);
  }
}
