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
    boolean replicated) {
  /**
   * How many of a producer's batches a retry is compared with. A client keeps five requests in
   * flight on each connection, so after changes of leader it may retry five for each broker. It
   * answers the refusal of one that was stored by sending it again under a new epoch.
   */
  int rememberedBatches() {
    return replicated ? 20 : 5;
  }
}
