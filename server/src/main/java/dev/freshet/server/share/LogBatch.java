package dev.freshet.server.share;

/**
 * The offsets of one batch of the log.
 *
 * @param deliverable false for a marker, an emptied batch, and aborted records that the group must
 *     not see
 */
public record LogBatch(long firstOffset, long lastOffset, boolean deliverable) {}
