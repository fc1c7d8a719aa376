package dev.freshet.server.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.coordinator.EncodedRecord;
import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.partition.Producer;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.protocol.types.RawTaggedField;
import org.apache.kafka.coordinator.transaction.TransactionState;
import org.apache.kafka.coordinator.transaction.generated.TransactionLogKey;
import org.apache.kafka.coordinator.transaction.generated.TransactionLogValue;
import org.apache.kafka.coordinator.transaction.generated.TransactionLogValue.PartitionsSchema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

final class TransactionCodecTest {
  private static final String ID = "writer-\u00e9";

  private final TransactionCodec codec = new TransactionCodec();

  static Stream<Transaction> transactions() {
    var producer = new Producer(7, Transaction.LAST_EPOCH);
    var partitions =
        new LinkedHashSet<>(
            List.of(new PartitionRef("a", 3), new PartitionRef("b", 0), new PartitionRef("a", 1)));
    Transaction empty = Transaction.empty(producer, Transaction.NONE, 60_000, false, 1);
    Transaction open = empty.including(partitions, false, 2);
    Transaction committing = open.prepared(true, true, 8, 3);
    Transaction aborting = open.prepared(false, false, Transaction.NONE, 3);
    return Stream.of(
        empty,
        Transaction.empty(producer, 6, 1, true, 1),
        open,
        committing,
        aborting,
        committing.completed(4),
        aborting.completed(4));
  }

  @ParameterizedTest
  @MethodSource("transactions")
  void writesKafkasBytesAndReadsThemBack(Transaction transaction) {
    var record = new TransactionRecord(ID, transaction);

    EncodedRecord encoded = codec.encode(record);

    assertThat(encoded.key())
        .isEqualTo(
            MessageUtil.toCoordinatorTypePrefixedBytes(
                new TransactionLogKey().setTransactionalId(ID)));
    assertThat(encoded.value())
        .isEqualTo(MessageUtil.toVersionPrefixedBytes((short) 1, inKafkasClass(transaction)));
    assertThat(codec.decode(ByteBuffer.wrap(encoded.key()), ByteBuffer.wrap(encoded.value())))
        .isEqualTo(record);
  }

  @Test
  void aTombstoneHasNoValue() {
    var tombstone = new TransactionRecord(ID, null);

    EncodedRecord encoded = codec.encode(tombstone);

    assertThat(encoded.value()).isNull();
    assertThat(codec.decode(ByteBuffer.wrap(encoded.key()), null)).isEqualTo(tombstone);
  }

  private static TransactionLogValue inKafkasClass(Transaction transaction) {
    var byTopic = new TreeMap<String, PartitionsSchema>();
    for (PartitionRef partition : transaction.partitions()) {
      byTopic
          .computeIfAbsent(partition.topic(), topic -> new PartitionsSchema().setTopic(topic))
          .partitionIds()
          .add(partition.index());
    }
    var value =
        new TransactionLogValue()
            .setProducerId(transaction.producer().id())
            .setProducerEpoch(transaction.producer().epoch())
            .setPreviousProducerId(transaction.previousProducerId())
            .setNextProducerId(transaction.nextProducerId())
            .setTransactionTimeoutMs(transaction.timeoutMs())
            .setTransactionStatus(
                TransactionState.fromName(transaction.phase().label()).orElseThrow().id())
            .setTransactionPartitions(
                transaction.phase() == Phase.EMPTY ? null : List.copyOf(byTopic.values()))
            .setTransactionLastUpdateTimestampMs(transaction.updatedMs())
            .setTransactionStartTimestampMs(transaction.startedMs())
            .setClientTransactionVersion((short) (transaction.transactionV2() ? 2 : 0));
    if (transaction.renewed()) {
      value.unknownTaggedFields().add(new RawTaggedField(10_000, new byte[0]));
    }
    return value;
  }
}
