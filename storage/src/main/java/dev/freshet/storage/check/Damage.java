package dev.freshet.storage.check;

/**
 * A stretch of a segment file that holds no sound batch, and the offsets that were lost with it.
 * Either range can be empty: a file may just be too short, or have noise after its last batch.
 *
 * @param endOffset the offset after the last lost one; -1 at the end of a log, if nothing tells
 * @param leaderEpoch the epoch of the batch before it, or 0
 */
record Damage(
    int position,
    int endPosition,
    long firstOffset,
    long endOffset,
    int leaderEpoch,
    String fault) {
  String describeLoss() {
    if (endOffset < 0) {
      return "any records from offset " + firstOffset + " on";
    }
    return endOffset == firstOffset
        ? "no record"
        : "offsets " + firstOffset + " to " + (endOffset - 1);
  }
}
