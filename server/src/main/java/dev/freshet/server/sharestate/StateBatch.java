package dev.freshet.server.sharestate;

/** Records that are in the same state, from the first offset to the last, both included. */
public record StateBatch(
    long firstOffset, long lastOffset, DeliveryState state, int deliveryCount) {

  boolean isValid() {
    return firstOffset >= 0
        && firstOffset <= lastOffset
        && lastOffset < Long.MAX_VALUE
        && deliveryCount >= 0
        && deliveryCount <= Short.MAX_VALUE;
  }

  /** A record's count only rises, and within one delivery so does its state. */
  boolean isLaterThan(StateBatch other) {
    return deliveryCount != other.deliveryCount
        ? deliveryCount > other.deliveryCount
        : state.code() > other.state.code();
  }

  StateBatch over(long first, long last) {
    return new StateBatch(first, last, state, deliveryCount);
  }
}
