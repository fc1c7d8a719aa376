package dev.freshet.server.controls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.server.controls.StoredRecord.Status;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.partition.Partition;
import dev.freshet.storage.batch.LogRecord;
import dev.freshet.storage.batch.RecordReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads records from their leaders' logs, with no consumer. It blocks, and changes nothing. */
final class TopicRecords {
  /** A guess at the memory that a record or a header takes besides its bytes. */
  private static final int OVERHEAD_BYTES = 32;

  private final Nodes nodes;

  TopicRecords(Nodes nodes) {
    this.nodes = nodes;
  }

  /** The records that are there now. */
  RecordPage read(RecordQuery query) {
    TopicImage topic = nodes.topic(query.topic());
    Page page = new Page(query);
    for (int index : partitionsOf(topic, query)) {
      if (!page.truncated) {
        scan(topic, index, query.fromOffset(), query.committedOnly(), page::add);
      }
    }
    return new RecordPage(List.copyOf(page.records), page.truncated);
  }

  static List<Integer> partitionsOf(TopicImage topic, RecordQuery query) {
    Integer only = query.partition();
    if (only == null) {
      return IntStream.range(0, topic.partitions().size()).boxed().toList();
    }
    if (only >= topic.partitions().size()) {
      throw ControlException.notFound("partition", topic.name() + "-" + only);
    }
    return List.of(only);
  }

  /** Hands a partition's records to a taker for as long as it returns true. */
  void scan(
      TopicImage topic,
      int index,
      long fromOffset,
      boolean committedOnly,
      Predicate<StoredRecord> taker) {
    Node node = nodes.leaderOf(topic, index);
    Partition partition = nodes.partition(topic, index);
    Visibility visible = new Visibility(partition.log());
    long firstOffset = Math.max(fromOffset, partition.log().startOffset());
    try {
      partition
          .reader()
          .walk(
              firstOffset,
              committedOnly ? visible.stableOffset : visible.endOffset,
              (header, cursor) -> {
                if (header.isControl()) {
                  return true;
                }
                Status status = visible.statusOf(header);
                if (committedOnly && status != Status.COMMITTED) {
                  return true;
                }
                try (RecordReader records = node.decompressors().open(cursor.batch())) {
                  for (LogRecord each = records.read(); each != null; each = records.read()) {
                    if (each.offset() >= firstOffset
                        && !taker.test(stored(topic.name(), index, each, status))) {
                      return false;
                    }
                  }
                }
                return true;
              });
    } catch (IOException e) {
      throw new ControlException("Cannot read " + topic.name() + "-" + index + ": " + e, e);
    }
  }

  private static StoredRecord stored(String topic, int index, LogRecord record, Status status) {
    List<StoredRecord.Header> headers = new ArrayList<>();
    for (LogRecord.Header header : record.headers()) {
      headers.add(
          new StoredRecord.Header(UTF_8.decode(header.key()).toString(), bytes(header.value())));
    }
    return new StoredRecord(
        topic,
        index,
        record.offset(),
        record.timestamp(),
        bytes(record.key()),
        bytes(record.value()),
        List.copyOf(headers),
        status);
  }

  @SuppressWarnings("ByteBufferBackingArray") // Each field was copied into an array of its own.
  private static byte @Nullable [] bytes(@Nullable ByteBuffer field) {
    return field == null ? null : field.array();
  }

  private static final class Page {
    final List<StoredRecord> records = new ArrayList<>();
    boolean truncated;
    private final RecordQuery query;
    private long sizeBytes;

    Page(RecordQuery query) {
      this.query = query;
    }

    boolean add(StoredRecord record) {
      truncated = records.size() >= query.maxRecords() || sizeBytes >= query.maxBytes();
      if (!truncated) {
        records.add(record);
        sizeBytes += OVERHEAD_BYTES + length(record.key()) + length(record.value());
        for (StoredRecord.Header header : record.headers()) {
          sizeBytes += OVERHEAD_BYTES + header.name().length() + length(header.value());
        }
      }
      return !truncated;
    }

    private static long length(byte @Nullable [] field) {
      return field == null ? 0 : field.length;
    }
  }
}
