package dev.freshet.server.share;

/**
 * The offsets of one batch of the log.
 *
 * @param deliverable false for an emptied batch, and for aborted records that the group must not
 *     see
 */
public record LogBatch(long firstOffset, long lastOffset, boolean deliverable) {}
