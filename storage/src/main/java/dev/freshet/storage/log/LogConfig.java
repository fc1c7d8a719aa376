package dev.freshet.storage.log;

/**
 * The topic settings that shape segments.
 *
 * @param essential whether appends may use the disk's reserve; see {@link FreeSpace#take}
 * @param replicated whether the log can have copies, so that its end may never be committed
 */
public record LogConfig(
    int segmentBytes,
    long segmentMs,
    long segmentJitterMs,
    int segmentIndexBytes,
    int indexIntervalBytes,
    boolean essential,
    boolean replicated) {}
