package dev.freshet.compat.harness;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.Utils;

/** Reads answers about records, with the decoder that stock Java consumers use. */
public final class Answers {
  private Answers() {}

  public static Errors error(PartitionProduceResponse answer) {
    return Errors.forCode(answer.errorCode());
  }

  public static Errors error(PartitionData answer) {
    return Errors.forCode(answer.errorCode());
  }

  public static Errors error(ListOffsetsPartitionResponse answer) {
    return Errors.forCode(answer.errorCode());
  }

  /** The partitions of all topics, in the answer's order. */
  public static List<PartitionData> partitions(FetchResponseData answer) {
    return answer.responses().stream().flatMap(topic -> topic.partitions().stream()).toList();
  }

  /** All fetched bytes, which may end in part of a batch. */
  public static byte[] bytes(PartitionData answer) {
    return Utils.toArray(((MemoryRecords) answer.records()).buffer());
  }

  /** The whole batches, with their checksums verified. */
  public static List<RecordBatch> batches(PartitionData answer) {
    var batches = new ArrayList<RecordBatch>();
    ((MemoryRecords) answer.records()).batches().forEach(batches::add);
    batches.forEach(RecordBatch::ensureValid);
    return batches;
  }

  public static List<Record> records(PartitionData answer) {
    var records = new ArrayList<Record>();
    batches(answer).forEach(batch -> batch.forEach(records::add));
    return records;
  }

  public static List<String> values(PartitionData answer) {
    return records(answer).stream().map(record -> Utils.utf8(record.value())).toList();
  }
}
