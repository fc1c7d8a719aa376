package dev.freshet.server.meter;

import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.common.protocol.ApiMessage;
import org.jspecify.annotations.Nullable;

/** The requests of each API that has been used. Safe for any thread. */
public final class RequestMeters {
  private static final int KEYS = 256;

  private final AtomicReferenceArray<ApiMeter> byKey = new AtomicReferenceArray<>(KEYS);
  private final LongAdder droppedConnections = new LongAdder();

  /** Counts a request of an API that is served. There is no answer if its handler failed. */
  public void answered(int key, long nanos, @Nullable ApiMessage answer) {
    ApiMeter meter = byKey.get(key);
    if (meter == null) {
      byKey.compareAndSet(key, null, new ApiMeter());
      meter = byKey.get(key);
    }
    meter.latencies().add(nanos);
    if (answer != null) {
      meter.countErrorsIn(answer);
    }
  }

  public @Nullable ApiMeter of(int key) {
    return byKey.get(key);
  }

  /** Those that the broker closed over a request that it refused, or could not answer. */
  public LongAdder droppedConnections() {
    return droppedConnections;
  }
}
