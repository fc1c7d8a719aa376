package dev.freshet.server.api.transactions;

import org.apache.kafka.common.protocol.Errors;

/** Tells a producer that it is fenced, in words that it knows. */
final class Fencing {
  private Fencing() {}

  static short code(Errors error, boolean knowsProducerFenced) {
    return (error == Errors.PRODUCER_FENCED && !knowsProducerFenced
            ? Errors.INVALID_PRODUCER_EPOCH
            : error)
        .code();
  }
}
