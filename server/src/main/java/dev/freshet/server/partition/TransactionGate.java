package dev.freshet.server.partition;

import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;

/** The word of a transaction's coordinator, without which a client cannot begin to write in it. */
@FunctionalInterface
public interface TransactionGate {
  /** A producer's claim that a partition is part of its open transaction. */
  record Claim(
      String transactionalId, long producerId, short producerEpoch, String topic, int partition) {}

  /**
   * Completes with NONE once it is durable that the transaction is open and includes the partition.
   * It never fails, and must not block. Other errors are as AddPartitionsToTxn would give them.
   *
   * @param add whether the partition joins the transaction, which begins if need be, as in
   *     transaction version 2; otherwise the claim is only verified
   */
  CompletableFuture<Errors> admit(Claim claim, boolean add);
}
