package dev.freshet.storage.simulation;

import dev.freshet.storage.batch.Batches;
import dev.freshet.storage.batch.LogRecord;

/** A record, comparable by value. A null value is a tombstone. */
record Row(long offset, long timestamp, String key, String value) {
  static Row of(LogRecord record) {
    return new Row(
        record.offset(),
        record.timestamp(),
        Batches.text(record.key()),
        Batches.text(record.value()));
  }
}
