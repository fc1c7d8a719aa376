package dev.freshet.server.partition;

import dev.freshet.storage.batch.Marker;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.log.Origin;

/**
 * A coordinator's order to end a producer's transaction with a marker.
 *
 * @param transactionV2 whether the producer's epoch is above that of the transaction's records
 */
public record TransactionEnd(Producer producer, Marker marker, boolean transactionV2) {
  public RecordBatch toBatch(long timestamp) {
    return marker.toBatch(producer.id(), producer.epoch(), timestamp);
  }

  public Origin origin() {
    return Origin.COORDINATOR.withTransactionV2(transactionV2);
  }
}
