package dev.freshet.server.share;

/** The part of a log that would meet a demand if there were a record at each of its offsets. */
public record Stretch(long firstOffset, long lastOffset) {}
