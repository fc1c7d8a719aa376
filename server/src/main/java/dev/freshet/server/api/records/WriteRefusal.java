package dev.freshet.server.api.records;

import dev.freshet.storage.batch.Validation;
import dev.freshet.storage.log.AppendResult;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Why a partition's batch was not written, in the terms of Produce. */
record WriteRefusal(Errors error, @Nullable String message) {
  private static final String NOT_IN_TRANSACTION =
      "The partition is not part of an open transaction";

  static WriteRefusal ofValidator(Validation.Invalid invalid) {
    Errors error =
        switch (invalid.fault()) {
          case CORRUPT -> Errors.CORRUPT_MESSAGE;
          case MALFORMED -> Errors.INVALID_RECORD;
          case TIMESTAMP_OUT_OF_RANGE -> Errors.INVALID_TIMESTAMP;
          case TOO_LARGE, TOO_LARGE_DECOMPRESSED -> Errors.MESSAGE_TOO_LARGE;
        };
    return new WriteRefusal(error, invalid.message());
  }

  /** Takes the transaction coordinator's error and the version of the Produce. */
  static WriteRefusal ofCoordinator(Errors verdict, short version) {
    return switch (verdict) {
      case CONCURRENT_TRANSACTIONS,
          COORDINATOR_LOAD_IN_PROGRESS,
          COORDINATOR_NOT_AVAILABLE,
          NOT_COORDINATOR -> {
        // Producers of every age retry on this error, and none expects a coordinator's here.
        boolean understood = verdict == Errors.CONCURRENT_TRANSACTIONS && version >= 12;
        yield new WriteRefusal(
            understood ? verdict : Errors.NOT_ENOUGH_REPLICAS,
            "The transaction cannot be verified yet: " + verdict);
      }
      case PRODUCER_FENCED ->
          new WriteRefusal(
              Errors.INVALID_PRODUCER_EPOCH, "A newer producer has this transactional id");
      case TRANSACTION_ABORTABLE, INVALID_TXN_STATE ->
          new WriteRefusal(version >= 11 ? verdict : Errors.INVALID_TXN_STATE, NOT_IN_TRANSACTION);
      default -> new WriteRefusal(verdict, null);
    };
  }

  /** Takes what the log answered to a client's batch that it did not store. */
  static WriteRefusal ofLog(AppendResult result) {
    if (result instanceof AppendResult.SequenceGap gap) {
      return new WriteRefusal(
          Errors.OUT_OF_ORDER_SEQUENCE_NUMBER,
          "Expected sequence number " + gap.expected() + " but got " + gap.received());
    } else if (result instanceof AppendResult.StaleEpoch stale) {
      return new WriteRefusal(
          Errors.INVALID_PRODUCER_EPOCH,
          "Producer epoch " + stale.received() + " is older than " + stale.current());
    } else if (result instanceof AppendResult.Unverified) {
      return new WriteRefusal(Errors.INVALID_TXN_STATE, NOT_IN_TRANSACTION);
    } else if (result instanceof AppendResult.InsideTransaction) {
      return new WriteRefusal(
          Errors.INVALID_TXN_STATE,
          "The producer's transaction is open, but the batch is not transactional");
    } else if (result instanceof AppendResult.LargerThanSegment limit) {
      return new WriteRefusal(
          Errors.RECORD_LIST_TOO_LARGE,
          "The batch is larger than the topic's segment.bytes, " + limit.segmentBytes());
    }
    throw new IllegalArgumentException("A client's batch cannot be refused as " + result);
  }
}
