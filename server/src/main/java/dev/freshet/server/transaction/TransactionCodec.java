package dev.freshet.server.transaction;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.freshet.server.coordinator.EncodedRecord;
import dev.freshet.server.coordinator.FieldWriter;
import dev.freshet.server.coordinator.RecordCodec;
import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.partition.Producer;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Readable;
import org.jspecify.annotations.Nullable;

/** Writes transaction records in the version that Kafka 4.4 writes, and reads those back. */
@SuppressWarnings("EnumOrdinal") // Phase is declared in the order of its codes.
final class TransactionCodec implements RecordCodec<TransactionRecord> {
  private static final int TYPE = 0;
  private static final int VERSION = 1;

  private static final int PREVIOUS_PRODUCER_ID_TAG = 0;
  private static final int NEXT_PRODUCER_ID_TAG = 1;
  private static final int TRANSACTION_VERSION_TAG = 2;

  /**
   * Freshet's own tag, which other readers skip. Kafka keeps this in memory only, and so fences a
   * producer whose InitProducerId is retried across a restart.
   */
  private static final int RENEWED_TAG = 10_000;

  /** The same in every phase, so that lack of memory never keeps a transaction from ending. */
  @Override
  public int heapBytes(TransactionRecord record, int storedBytes) {
    Transaction transaction = record.transaction();
    int partitions = transaction == null ? 0 : transaction.partitions().size();
    return 350 + 2 * record.transactionalId().length() + 200 * partitions;
  }

  @Override
  public EncodedRecord encode(TransactionRecord record) {
    Transaction transaction = record.transaction();
    return new EncodedRecord(
        new FieldWriter().int16(TYPE).string(record.transactionalId()).toArray(),
        transaction == null ? null : value(transaction));
  }

  @Override
  public @Nullable TransactionRecord decode(ByteBuffer keyBytes, @Nullable ByteBuffer value) {
    var key = new ByteBufferAccessor(keyBytes);
    if (key.readShort() != TYPE) {
      return null;
    }
    String transactionalId = key.readString(key.readShort());
    return new TransactionRecord(
        transactionalId, value == null ? null : read(new ByteBufferAccessor(value)));
  }

  private static byte[] value(Transaction transaction) {
    var out = new FieldWriter().int16(VERSION);
    out.int64(transaction.producer().id()).int16(transaction.producer().epoch());
    out.int32(transaction.timeoutMs()).int8(transaction.phase().ordinal());
    if (transaction.phase() == Phase.EMPTY) {
      out.unsignedVarint(0); // Null.
    } else {
      writePartitions(out, transaction.partitions());
    }
    out.int64(transaction.updatedMs()).int64(transaction.startedMs());
    writeTags(out, transaction);
    return out.toArray();
  }

  private static void writePartitions(FieldWriter out, Set<PartitionRef> partitions) {
    Map<String, List<PartitionRef>> byTopic =
        partitions.stream().collect(groupingBy(PartitionRef::topic, LinkedHashMap::new, toList()));
    out.unsignedVarint(byTopic.size() + 1);
    byTopic.forEach(
        (topic, ofTopic) -> {
          out.compactString(topic).unsignedVarint(ofTopic.size() + 1);
          ofTopic.forEach(partition -> out.int32(partition.index()));
          out.unsignedVarint(0);
        });
  }

  private static void writeTags(FieldWriter out, Transaction transaction) {
    boolean previous = transaction.previousProducerId() != Transaction.NONE;
    boolean next = transaction.nextProducerId() != Transaction.NONE;
    out.unsignedVarint(
        (previous ? 1 : 0)
            + (next ? 1 : 0)
            + (transaction.transactionV2() ? 1 : 0)
            + (transaction.renewed() ? 1 : 0));
    if (previous) {
      out.unsignedVarint(PREVIOUS_PRODUCER_ID_TAG).unsignedVarint(Long.BYTES);
      out.int64(transaction.previousProducerId());
    }
    if (next) {
      out.unsignedVarint(NEXT_PRODUCER_ID_TAG).unsignedVarint(Long.BYTES);
      out.int64(transaction.nextProducerId());
    }
    if (transaction.transactionV2()) {
      out.unsignedVarint(TRANSACTION_VERSION_TAG).unsignedVarint(Short.BYTES).int16(2);
    }
    if (transaction.renewed()) {
      out.unsignedVarint(RENEWED_TAG).unsignedVarint(0);
    }
  }

  private static Transaction read(Readable in) {
    short version = in.readShort();
    if (version != VERSION) {
      throw new IllegalArgumentException(
          "A transaction record has version " + version + " where " + VERSION + " is expected");
    }
    var producer = new Producer(in.readLong(), in.readShort());
    int timeoutMs = in.readInt();
    Phase phase = Phase.values()[in.readByte()];
    Set<PartitionRef> partitions = readPartitions(in);
    long updatedMs = in.readLong();
    long startedMs = in.readLong();
    long previousId = Transaction.NONE;
    long nextId = Transaction.NONE;
    boolean inV2 = false;
    boolean renewed = false;
    for (int tags = in.readUnsignedVarint(); tags > 0; tags--) {
      int tag = in.readUnsignedVarint();
      ByteBuffer field = in.readByteBuffer(in.readUnsignedVarint());
      switch (tag) {
        case PREVIOUS_PRODUCER_ID_TAG -> previousId = field.getLong();
        case NEXT_PRODUCER_ID_TAG -> nextId = field.getLong();
        case TRANSACTION_VERSION_TAG -> inV2 = field.getShort() >= 2;
        case RENEWED_TAG -> renewed = true;
        default -> {}
      }
    }
    return new Transaction(
        producer,
        previousId,
        nextId,
        timeoutMs,
        phase,
        partitions,
        updatedMs,
        startedMs,
        inV2,
        renewed);
  }

  private static Set<PartitionRef> readPartitions(Readable in) {
    Set<PartitionRef> partitions = new LinkedHashSet<>();
    for (int topics = in.readUnsignedVarint() - 1; topics > 0; topics--) {
      String topic = in.readString(in.readUnsignedVarint() - 1);
      for (int count = in.readUnsignedVarint() - 1; count > 0; count--) {
        partitions.add(new PartitionRef(topic, in.readInt()));
      }
      in.readUnsignedVarint(); // A topic has no tagged fields.
    }
    return partitions;
  }
}
