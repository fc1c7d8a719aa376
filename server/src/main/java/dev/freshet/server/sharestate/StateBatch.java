package dev.freshet.server.sharestate;

/** Records that are in the same state, from the first offset to the last, both included. */
public record StateBatch(
    long firstOffset, long lastOffset, DeliveryState state, int deliveryCount) {}
