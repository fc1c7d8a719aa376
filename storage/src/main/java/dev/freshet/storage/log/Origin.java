package dev.freshet.storage.log;

/**
 * Who wrote a batch, which decides what the log checks about its producer.
 *
 * @param client whether sequences count, and a transaction needs its coordinator's word to begin
 * @param transactionV2 whether each of the producer's transactions has an epoch of its own
 * @param verifiedAtOffset the log's end offset before the coordinator gave that word, or -1. A
 *     marker of the producer at or after it voids the word.
 */
public record Origin(boolean client, boolean transactionV2, long verifiedAtOffset) {
  public static final Origin CLIENT = new Origin(true, false, -1);
  public static final Origin COORDINATOR = new Origin(false, false, -1);

  public Origin withTransactionV2(boolean inUse) {
    return new Origin(client, inUse, verifiedAtOffset);
  }

  public Origin verifiedAt(long endOffset) {
    return new Origin(client, transactionV2, endOffset);
  }
}
