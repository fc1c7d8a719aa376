package dev.freshet.server.transaction;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.freshet.server.coordinator.EncodedRecord;
import dev.freshet.server.coordinator.FieldWriter;
import dev.freshet.server.coordinator.RecordCodec;
import dev.freshet.server.coordinator.StructReader;
import dev.freshet.server.coordinator.StructWriter;
import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.partition.Producer;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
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
        transactionalId,
        value == null ? null : read(new StructReader(new ByteBufferAccessor(value))));
  }

  private static byte[] value(Transaction transaction) {
    var out = new StructWriter(new FieldWriter().int16(VERSION));
    out.fields.int64(transaction.producer().id()).int16(transaction.producer().epoch());
    out.fields.int32(transaction.timeoutMs()).int8(transaction.phase().ordinal());
    if (transaction.phase() == Phase.EMPTY) {
      out.fields.compactLength(-1); // Null.
    } else {
      writePartitions(out, transaction.partitions());
    }
    out.fields.int64(transaction.updatedMs()).int64(transaction.startedMs());
    if (transaction.previousProducerId() != Transaction.NONE) {
      out.tagged(PREVIOUS_PRODUCER_ID_TAG).fields.int64(transaction.previousProducerId());
    }
    if (transaction.nextProducerId() != Transaction.NONE) {
      out.tagged(NEXT_PRODUCER_ID_TAG).fields.int64(transaction.nextProducerId());
    }
    if (transaction.transactionV2()) {
      out.tagged(TRANSACTION_VERSION_TAG).fields.int16(2);
    }
    if (transaction.renewed()) {
      out.tagged(RENEWED_TAG); // It has no value.
    }
    return out.toArray();
  }

  private static void writePartitions(StructWriter out, Set<PartitionRef> partitions) {
    Map<String, List<PartitionRef>> byTopic =
        partitions.stream().collect(groupingBy(PartitionRef::topic, LinkedHashMap::new, toList()));
    out.structs(
        byTopic.entrySet(),
        (struct, topic) -> {
          struct.fields.compactString(topic.getKey());
          struct.array(topic.getValue(), (field, partition) -> field.int32(partition.index()));
        });
  }

  private static Transaction read(StructReader in) {
    short version = in.fields.readShort();
    if (version != VERSION) {
      throw new IllegalArgumentException(
          "A transaction record has version " + version + " where " + VERSION + " is expected");
    }
    var producer = new Producer(in.fields.readLong(), in.fields.readShort());
    int timeoutMs = in.fields.readInt();
    Phase phase = Phase.values()[in.fields.readByte()];
    Set<PartitionRef> partitions = new LinkedHashSet<>();
    for (var topic : in.structs(struct -> Map.entry(struct.text(), struct.ints()))) {
      topic.getValue().forEach(index -> partitions.add(new PartitionRef(topic.getKey(), index)));
    }
    long updatedMs = in.fields.readLong();
    long startedMs = in.fields.readLong();
    return new Transaction(
        producer,
        in.tagged(PREVIOUS_PRODUCER_ID_TAG, field -> field.fields.readLong(), Transaction.NONE),
        in.tagged(NEXT_PRODUCER_ID_TAG, field -> field.fields.readLong(), Transaction.NONE),
        timeoutMs,
        phase,
        partitions,
        updatedMs,
        startedMs,
        in.tagged(TRANSACTION_VERSION_TAG, field -> field.fields.readShort() >= 2, false),
        in.tagged(RENEWED_TAG, field -> true, false));
  }
}
