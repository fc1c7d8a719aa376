package dev.freshet.storage.segment;

/**
 * A transaction whose records a read_committed consumer must drop.
 *
 * @param lastOffset the offset of its marker
 * @param stableOffset every transaction that began below this offset had ended with that marker
 */
public record AbortedTransaction(
    long producerId, long firstOffset, long lastOffset, long stableOffset) {}
