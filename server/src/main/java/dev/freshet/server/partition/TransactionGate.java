package dev.freshet.server.partition;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;

/** The word of a transaction's coordinator, without which a client cannot begin to write in it. */
@FunctionalInterface
public interface TransactionGate {
  /**
   * A producer's claim that partitions are part of its open transaction.
   *
   * @param add whether they join the transaction, which begins if need be; otherwise the claim is
   *     only verified
   * @param transactionV2 whether each of the producer's transactions has an epoch of its own
   */
  record Claim(
      String transactionalId,
      Producer producer,
      Set<PartitionRef> partitions,
      boolean add,
      boolean transactionV2) {
    /** The claim that a write implies: only under transaction version 2 does it add partitions. */
    public static Claim ofWrite(
        String transactionalId,
        Producer producer,
        Set<PartitionRef> partitions,
        boolean transactionV2) {
      return new Claim(transactionalId, producer, partitions, transactionV2, transactionV2);
    }
  }

  /**
   * The answer to a claim.
   *
   * @param error applies to every partition
   * @param outside the partitions that are not in the transaction
   */
  record Verdict(Errors error, Set<PartitionRef> outside) {
    public static Verdict of(Errors error) {
      return new Verdict(error, Set.of());
    }

    /** NONE means it is durable that the transaction is open and includes the partition. */
    public Errors on(PartitionRef partition) {
      return outside.contains(partition) ? Errors.TRANSACTION_ABORTABLE : error;
    }
  }

  /** Never fails, and must not block. */
  CompletableFuture<Verdict> admit(Claim claim);
}
