package dev.freshet.server.share;

/** Offsets that a member has been given, both ends included, each for the same time. */
public record Acquired(long firstOffset, long lastOffset, int deliveryCount) {
  public int size() {
    return (int) (lastOffset - firstOffset + 1);
  }
}
