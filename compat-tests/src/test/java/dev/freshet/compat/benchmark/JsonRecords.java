package dev.freshet.compat.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.SplittableRandom;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** The benchmark's data: values of 100 bytes of JSON, the same in every run. */
final class JsonRecords {
  /** As many as fill the stock producer's default batch of 16 KiB. */
  static final int PER_FULL_BATCH = 150;

  private static final String[] EVENTS = {"opened", "viewed", "bought", "closed"};

  private final SplittableRandom random = new SplittableRandom(1);

  byte[] nextValue() {
    return ("{\"user\":"
            + random.nextInt(1_000_000, 10_000_000)
            + ",\"event\":\""
            + EVENTS[random.nextInt(EVENTS.length)]
            + "\",\"item\":"
            + random.nextInt(10_000, 100_000)
            + ",\"cents\":"
            + random.nextInt(1_000, 10_000)
            + ",\"zone\":\"west\",\"trace\":\""
            + HexFormat.of().toHexDigits(random.nextLong())
            + "\"}")
        .getBytes(UTF_8);
  }

  /** Returns one batch of records without keys. */
  static MemoryRecords batch(int count, Compression compression) {
    var values = new JsonRecords();
    var records = new SimpleRecord[count];
    long now = System.currentTimeMillis();
    Arrays.setAll(records, i -> new SimpleRecord(now, values.nextValue()));
    return MemoryRecords.withRecords(compression, records);
  }

  static MemoryRecords single() {
    return batch(1, Compression.NONE);
  }

  static MemoryRecords fullBatch() {
    return batch(PER_FULL_BATCH, Compression.NONE);
  }
}
