package dev.freshet.server.share;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** Counts the records of all share groups on one broker. Safe for any thread. */
public final class DeliveryCounts {
  private final Map<Acknowledgement.Type, LongAdder> acknowledged =
      new EnumMap<>(Acknowledgement.Type.class);

  final LongAdder expired = new LongAdder();
  final LongAdder locked = new LongAdder();

  public DeliveryCounts() {
    for (Acknowledgement.Type type : Acknowledgement.Type.values()) {
      acknowledged.put(type, new LongAdder());
    }
  }

  /** Offsets below the start were done with already, and do not count again. */
  void add(Acknowledgement each, long startOffset) {
    long firstOffset = Math.max(each.firstOffset(), startOffset);
    requireNonNull(acknowledged.get(each.type()))
        .add(Math.max(0, each.lastOffset() - firstOffset + 1));
  }

  public long acknowledged(Acknowledgement.Type type) {
    return requireNonNull(acknowledged.get(type)).sum();
  }

  public long expiredLocks() {
    return expired.sum();
  }

  /** The records that members hold now. */
  public long inFlight() {
    return locked.sum();
  }
}
