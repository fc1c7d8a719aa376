package dev.freshet.compat.cleanup;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.OnePartition;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Settings under which clean-up takes moments and little data. */
final class EagerCleanup {
  static final int SEGMENT_BYTES = 2_000;

  private EagerCleanup() {}

  /** A broker, not yet started, that looks for work many times a second. */
  static BrokerProcess broker() {
    return BrokerProcess.create()
        .set("log.initial.task.delay.ms", 0)
        .set("log.retention.check.interval.ms", 50)
        .set("log.cleaner.backoff.ms", 50)
        .set("log.cleaner.dedupe.buffer.size", 4 << 20)
        .set("log.cleaner.min.cleanable.ratio", 0);
  }

  /** A partition with tiny segments, and further configs as {@code key=value}. */
  static OnePartition partition(BrokerProcess broker, String... configs) {
    var all = new HashMap<>(Map.of("internal.segment.bytes", "" + SEGMENT_BYTES));
    Stream.of(configs)
        .map(config -> config.split("=", 2))
        .forEach(pair -> all.put(pair[0], pair[1]));
    return OnePartition.create(broker, all);
  }

  /** A batch that no other fits beside, so it ends the segment before it and has one to itself. */
  static Batch wholeSegment(long timestamp) {
    return Batch.of().add(timestamp, "filler", "x".repeat(SEGMENT_BYTES - 100));
  }
}
