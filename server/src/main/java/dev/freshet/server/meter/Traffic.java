package dev.freshet.server.meter;

import java.util.concurrent.atomic.AtomicLong;

/** What went in and out of one replica. It goes when the replica does. Safe for any thread. */
public final class Traffic {
  private final AtomicLong recordsIn = new AtomicLong();
  private final AtomicLong bytesIn = new AtomicLong();
  private final AtomicLong bytesOut = new AtomicLong();

  public void appended(int records, int sizeBytes) {
    recordsIn.addAndGet(records);
    bytesIn.addAndGet(sizeBytes);
  }

  public void fetched(int sizeBytes) {
    bytesOut.addAndGet(sizeBytes);
  }

  public long recordsIn() {
    return recordsIn.get();
  }

  public long bytesIn() {
    return bytesIn.get();
  }

  public long bytesOut() {
    return bytesOut.get();
  }
}
