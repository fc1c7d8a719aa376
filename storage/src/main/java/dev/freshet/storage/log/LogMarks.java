package dev.freshet.storage.log;

/**
 * The offsets of one log that its data folder keeps in checkpoint files.
 *
 * @param recoveryPoint everything below it is synced, with its indexes and its producers' state
 * @param cleanedOffset compaction has taken account of every key below it
 */
public record LogMarks(
    long recoveryPoint, long startOffset, long highWatermark, long cleanedOffset) {
  public static final LogMarks NONE = new LogMarks(0, 0, 0, 0);
}
