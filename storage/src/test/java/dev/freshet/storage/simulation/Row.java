package dev.freshet.storage.simulation;

import dev.freshet.storage.batch.Batches;
import dev.freshet.storage.batch.LogRecord;
import dev.freshet.storage.batch.Marker;
import dev.freshet.storage.batch.RecordBatch;

/** A record, comparable by value. A null value is a tombstone. */
record Row(long offset, long timestamp, String key, String value) {
  static Row of(RecordBatch batch, LogRecord record) {
    return batch.isControl()
        ? marker(
            record.offset(),
            record.timestamp(),
            batch.producerId(),
            batch.producerEpoch(),
            Marker.in(batch).commit())
        : new Row(
            record.offset(),
            record.timestamp(),
            Batches.text(record.key()),
            Batches.text(record.value()));
  }

  boolean isMarker() {
    return key.startsWith("marker");
  }

  static Row marker(long offset, long timestamp, long producerId, int epoch, boolean commit) {
    return new Row(
        offset,
        timestamp,
        "marker " + offset,
        producerId + "." + epoch + (commit ? " commits" : " aborts"));
  }
}
