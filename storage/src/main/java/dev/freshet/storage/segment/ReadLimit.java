package dev.freshet.storage.segment;

/**
 * How much a read may return.
 *
 * @param wholeFirstBatch whether the first batch is returned even if it is larger, so that a
 *     consumer always gets on
 */
public record ReadLimit(int maxBytes, boolean wholeFirstBatch) {
  int apply(int firstBatchBytes, int availableBytes) {
    if (firstBatchBytes > maxBytes) {
      return wholeFirstBatch ? firstBatchBytes : 0;
    }
    return Math.min(maxBytes, availableBytes);
  }
}
