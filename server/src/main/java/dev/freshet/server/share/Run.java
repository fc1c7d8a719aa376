package dev.freshet.server.share;

import dev.freshet.server.sharestate.DeliveryState;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Offsets in a row that are alike in every way. Its {@link Runs} sets the ends and the state. */
final class Run {
  long firstOffset;
  long lastOffset;
  DeliveryState state = DeliveryState.AVAILABLE;
  int deliveryCount;

  /** How many records were handed out together when these were first delivered. */
  int company;

  /** Set while it is acquired. */
  @Nullable Holder holder;

  /** While it is acquired: whether its records have left for the holder. */
  boolean handedOver;

  long lockEndMs;

  boolean rejected;

  Run(long firstOffset, long lastOffset) {
    this.firstOffset = firstOffset;
    this.lastOffset = lastOffset;
  }

  long size() {
    return lastOffset - firstOffset + 1;
  }

  boolean isAvailable() {
    return state == DeliveryState.AVAILABLE;
  }

  boolean isAcquired() {
    return state == DeliveryState.ACQUIRED;
  }

  /** Whether it waits for its dead letters to be written. */
  boolean isArchiving() {
    return state == DeliveryState.ARCHIVING;
  }

  boolean isDone() {
    return isDone(state);
  }

  static boolean isDone(DeliveryState state) {
    return state == DeliveryState.ACKNOWLEDGED || state == DeliveryState.ARCHIVED;
  }

  boolean isLike(Run other) {
    return state == other.state
        && deliveryCount == other.deliveryCount
        && (isDone() || (company == other.company && rejected == other.rejected))
        && (!isAcquired()
            || (lockEndMs == other.lockEndMs
                && handedOver == other.handedOver
                && Objects.equals(holder, other.holder)));
  }

  /** Ends this run before an offset, and returns the rest. */
  Run cutAt(long offset) {
    Run rest = new Run(offset, lastOffset);
    rest.state = state;
    rest.deliveryCount = deliveryCount;
    rest.company = company;
    rest.holder = holder;
    rest.handedOver = handedOver;
    rest.lockEndMs = lockEndMs;
    rest.rejected = rejected;
    lastOffset = offset - 1;
    return rest;
  }
}
