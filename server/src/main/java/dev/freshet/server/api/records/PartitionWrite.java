package dev.freshet.server.api.records;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.partition.Producer;
import dev.freshet.server.partition.TransactionGate;
import dev.freshet.storage.batch.BatchRules;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.batch.Validation;
import dev.freshet.storage.codec.Codec;
import dev.freshet.storage.codec.Compression;
import dev.freshet.storage.disk.DiskFullException;
import dev.freshet.storage.log.AppendResult;
import dev.freshet.storage.log.LogId;
import dev.freshet.storage.log.Origin;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.ProduceResponseData.BatchIndexAndErrorMessage;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * One partition's batch in a Produce request: validated, appended, committed, with the outcome put
 * into its answer. One thread has it at a time.
 */
final class PartitionWrite {
  /** The marker of the transaction before can void a verification, but not again and again. */
  private static final int MAX_VERIFICATIONS = 3;

  private final Partition partition;
  private final BatchRules rules;
  private final ByteBuffer bytes;
  private final short version;
  private final @Nullable String transactionalId;
  private final PartitionProduceResponse answer;
  private final ProduceTools tools;

  private @Nullable RecordBatch valid;
  private Origin origin;
  private boolean unverified;
  private int verifications;

  /** The offset after the batch once it is in the log; until then, or if it is refused, -1. */
  private long endOffset = -1;

  PartitionWrite(
      Partition partition,
      ByteBuffer bytes,
      short version,
      @Nullable String transactionalId,
      PartitionProduceResponse answer,
      ProduceTools tools) {
    this.partition = partition;
    this.rules = partition.settings().rules().withClockAhead(tools.clock().aheadMs());
    this.bytes = bytes;
    this.version = version;
    this.transactionalId = transactionalId;
    origin =
        transactionalId == null ? Origin.CLIENT : Origin.CLIENT.withTransactionV2(version >= 12);
    this.answer = answer;
    this.tools = tools;
  }

  /** Validates if that takes reading at most so many bytes, and returns how many; otherwise -1. */
  long tryValidate(long allowanceBytes, long nowMs) {
    Compression target = rules.compression();
    boolean converts =
        target != null
            && bytes.remaining() >= RecordBatch.HEADER_BYTES
            && new RecordBatch(bytes).codec() != target.codec();
    if (converts || bytes.remaining() > allowanceBytes) {
      return -1;
    }
    Validation verdict =
        tools
            .validator()
            .validate(bytes, rules, Math.min(allowanceBytes, tools.maxDecompressedBytes()), nowMs);
    if (verdict instanceof Validation.Invalid invalid
        && invalid.fault() == Validation.Fault.TOO_LARGE_DECOMPRESSED) {
      return -1;
    }
    accept(verdict);
    return verdict instanceof Validation.Valid checked
        ? checked.decompressedBytes()
        : allowanceBytes;
  }

  /** Appends a validated batch if that cannot block; true if nothing is left to do. */
  boolean tryAppend(long nowMs) {
    if (valid != null) {
      try {
        AppendResult result = partition.tryWrite(valid, origin, nowMs);
        if (result == null) {
          return false;
        }
        accept(result, valid);
      } catch (IOException e) {
        fail(e);
      }
    }
    return true;
  }

  /** Does whatever is left, blocking. */
  void validateAndAppend() {
    if (valid == null) {
      accept(
          tools
              .validator()
              .validate(bytes, rules, tools.maxDecompressedBytes(), tools.clock().wallMs()));
    }
    if (valid != null) {
      try {
        accept(partition.write(valid, origin), valid);
      } catch (IOException e) {
        fail(e);
      }
    }
  }

  /** Whether the last append was turned back for want of the transaction coordinator's word. */
  boolean needsVerification() {
    return unverified;
  }

  /** The producer of a batch that needs that word. */
  Producer producer() {
    RecordBatch batch = requireNonNull(valid);
    return new Producer(batch.producerId(), batch.producerEpoch());
  }

  /**
   * Asks for that word, for writes of one request and one producer. Afterwards each append is to be
   * tried again; it does nothing if refused.
   */
  static CompletableFuture<Void> verify(List<PartitionWrite> writes) {
    Set<PartitionRef> partitions = new LinkedHashSet<>();
    for (PartitionWrite write : writes) {
      write.unverified = false;
      write.verifications++;
      write.origin = write.origin.verifiedAt(write.partition.log().end().offset());
      partitions.add(write.target());
    }
    PartitionWrite first = writes.get(0);
    var claim =
        TransactionGate.Claim.ofWrite(
            requireNonNull(first.transactionalId),
            first.producer(),
            partitions,
            first.origin.transactionV2());
    return first
        .tools
        .transactions()
        .admit(claim)
        .thenAccept(
            verdict -> writes.forEach(write -> write.acceptVerdict(verdict.on(write.target()))));
  }

  private PartitionRef target() {
    LogId id = partition.log().id();
    return new PartitionRef(id.topic(), id.partition());
  }

  private void acceptVerdict(Errors verdict) {
    if (verdict != Errors.NONE) {
      refuse(WriteRefusal.ofCoordinator(verdict, version));
    }
  }

  boolean isAppended() {
    return endOffset >= 0;
  }

  Partition partition() {
    return partition;
  }

  CompletableFuture<Errors> acknowledgement(boolean byAll, int timeoutMs) {
    return byAll
        ? partition.awaitHighWatermark(endOffset, timeoutMs)
        : partition.awaitStored(endOffset);
  }

  void settle(Errors outcome) {
    if (outcome != Errors.NONE) {
      refuse(outcome, null);
    }
  }

  private void accept(Validation verdict) {
    if (verdict instanceof Validation.Invalid invalid) {
      refuse(WriteRefusal.ofValidator(invalid));
      for (Validation.RecordFault record : invalid.records()) {
        answer
            .recordErrors()
            .add(
                new BatchIndexAndErrorMessage()
                    .setBatchIndex(record.index())
                    .setBatchIndexErrorMessage(record.message()));
      }
    } else if (verdict instanceof Validation.Valid checked) {
      if (checked.batch().isTransactional() && transactionalId == null) {
        refuse(
            Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
            "A transactional batch needs a transactional id");
      } else if (version < 7 && new RecordBatch(bytes).codec() == Codec.ZSTD) {
        refuse(Errors.UNSUPPORTED_COMPRESSION_TYPE, "zstd needs version 7 of Produce");
      } else {
        valid = checked.batch();
      }
    }
  }

  private void accept(AppendResult result, RecordBatch batch) {
    if (result instanceof AppendResult.Stored stored) {
      endOffset = stored.lastOffset() + 1;
      answer.setBaseOffset(stored.baseOffset()).setLogStartOffset(partition.log().startOffset());
      answer.setLogAppendTimeMs(
          batch.hasLogAppendTime() ? stored.appendTimeMs() : RecordBatch.NO_TIMESTAMP);
    } else if (result instanceof AppendResult.SequenceGap
        && partition.leadership() != null
        && partition.log().producers().hasStored(batch)) {
      // While a deposed leader owes an answer, the producer sends any number of batches to the
      // next. Clients take this code for success, so it waits for the commit as that does.
      endOffset = partition.log().end().offset();
      answer
          .setErrorCode(Errors.DUPLICATE_SEQUENCE_NUMBER.code())
          .setLogStartOffset(partition.log().startOffset());
    } else if (result instanceof AppendResult.Unverified && verifications < MAX_VERIFICATIONS) {
      unverified = true;
    } else {
      refuse(WriteRefusal.ofLog(result));
    }
  }

  private void fail(IOException cause) {
    if (partition.log().isOnline() && !partition.isOver()) {
      tools
          .faults()
          .warn("Cannot write to " + partition.log().id().name() + ": " + cause.getMessage());
    }
    refuse(
        partition.storageError(),
        cause instanceof DiskFullException ? "The broker's disk is nearly full" : null);
  }

  private void refuse(WriteRefusal refusal) {
    refuse(refusal.error(), refusal.message());
  }

  private void refuse(Errors error, @Nullable String message) {
    valid = null;
    Errors known =
        error == Errors.KAFKA_STORAGE_ERROR && version < 4 ? Errors.NOT_LEADER_OR_FOLLOWER : error;
    answer
        .setErrorCode(known.code())
        .setErrorMessage(message)
        .setBaseOffset(-1)
        .setLogAppendTimeMs(-1);
    answer.setLogStartOffset(partition.log().startOffset());
  }
}
