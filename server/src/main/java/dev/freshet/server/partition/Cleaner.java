package dev.freshet.server.partition;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.storage.cleanup.CompactionPolicy;
import dev.freshet.storage.cleanup.Compactor;
import dev.freshet.storage.cleanup.Pacer;
import dev.freshet.storage.log.Log;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Runs compaction at a pace that clients do not notice. While requests arrive it rests as long as
 * it works, and it keeps within {@code log.cleaner.io.max.bytes.per.second}. One thread uses it at
 * a time. The pace is in real time, since it shares out the real machine.
 */
final class Cleaner implements Pacer {
  private static final long STINT_NANOS = 5_000_000;

  /** The key map leaves most of the heap to requests, whatever the setting allows. */
  private static final int HEAP_SHARE = 8;

  private final PartitionTools tools;
  private final LongSupplier requestCount;
  private final Supplier<BrokerConfig> config;
  private final Map<Log, Compactor> compactors = new HashMap<>();
  private volatile boolean stopped;

  private double nanosPerByte;
  private long stintStartNanos;
  private long stintBytes;
  private long requestsSeen;

  Cleaner(PartitionTools tools, LongSupplier requestCount, Supplier<BrokerConfig> config) {
    this.tools = tools;
    this.requestCount = requestCount;
    this.config = config;
  }

  /** Drops what it knows of logs that are gone. */
  void forgetIdle() {
    compactors.keySet().removeIf(log -> !log.isOnline());
  }

  void compactIfDue(Partition partition) throws IOException {
    CompactionPolicy policy = partition.settings().compaction();
    if (policy == null || partition.log().segments().isEmpty()) {
      return;
    }
    BrokerConfig current = config.get();
    nanosPerByte = 1e9 / current.get(BrokerSettings.LOG_CLEANER_IO_MAX_BYTES_PER_SECOND);
    long keyMapBytes =
        Math.min(
            current.get(BrokerSettings.LOG_CLEANER_DEDUPE_BUFFER_SIZE),
            Runtime.getRuntime().maxMemory() / HEAP_SHARE);
    startStint();
    compactors
        .computeIfAbsent(partition.log(), log -> new Compactor(log, tools.decompressors()))
        .compactIfDue(
            policy.withClockAhead(tools.clock().aheadMs()),
            keyMapBytes,
            this,
            tools.clock().wallMs());
  }

  @Override
  public void moved(int sizeBytes) throws IOException {
    stintBytes += sizeBytes;
    long workedNanos = System.nanoTime() - stintStartNanos;
    long allowedNanos = (long) (stintBytes * nanosPerByte);
    if (Math.max(workedNanos, allowedNanos) >= STINT_NANOS) {
      boolean busy = requestCount.getAsLong() != requestsSeen;
      long restNanos =
          Math.max(busy ? Math.min(workedNanos, 10 * STINT_NANOS) : 0, allowedNanos - workedNanos);
      for (; restNanos > 0 && !stopped; restNanos -= STINT_NANOS) {
        LockSupport.parkNanos(Math.min(restNanos, STINT_NANOS));
      }
      startStint();
    }
    if (stopped) {
      throw new InterruptedIOException("The broker is stopping");
    }
  }

  private void startStint() {
    stintStartNanos = System.nanoTime();
    stintBytes = 0;
    requestsSeen = requestCount.getAsLong();
  }

  void stop() {
    stopped = true;
  }
}
