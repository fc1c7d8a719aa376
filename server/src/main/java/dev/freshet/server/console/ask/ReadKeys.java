package dev.freshet.server.console.ask;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.server.advice.KeySource.Span;
import dev.freshet.server.controls.StoredRecord.Status;
import dev.freshet.server.controls.Visibility;
import dev.freshet.server.partition.Partition;
import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.batch.LogRecord;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.batch.RecordReader;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogReader;
import dev.freshet.storage.segment.BatchCursor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks for the keys of committed records, for an inspection. */
public record ReadKeys(String topicId, List<Span> spans) implements Question<ReadKeys.Answer> {
  /** Compression can make a span's keys far larger than the bytes that it may read. */
  private static final int MAX_KEY_BYTES = 16 * 1024 * 1024;

  /** A longer key is judged by its start. */
  private static final int MAX_ONE_KEY_BYTES = 256 * 1024;

  /** One for each span. */
  public record Answer(List<Keys> spans) {}

  /**
   * The keys of one span.
   *
   * @param base64 in order, with null for a record that has no key
   * @param nextOffset the first that was not looked at
   */
  public record Keys(
      int partition, List<@Nullable String> base64, long nextOffset, long bytesRead) {}

  @Override
  public Class<Answer> answerType() {
    return Answer.class;
  }

  @Override
  public Answer answer(LocalBroker node) {
    List<Keys> found = new ArrayList<>();
    for (Span span : spans) {
      Partition partition = Led.require(node, topicId, span.partition());
      var walk =
          new Walk(span, partition.log(), node.decompressors(), MAX_KEY_BYTES / spans.size());
      try {
        partition.reader().walk(walk.from, span.to(), walk);
      } catch (IOException offline) {
        throw Led.unreadable(span.partition());
      }
      found.add(new Keys(span.partition(), walk.keys, walk.nextOffset, walk.bytesRead));
    }
    return new Answer(found);
  }

  private static final class Walk implements LogReader.Visitor {
    final long from;
    final List<@Nullable String> keys = new ArrayList<>();
    long nextOffset;
    long bytesRead;
    private final Span span;
    private final Visibility visible;
    private final Decompressors decompressors;
    private long keyBytesLeft;

    Walk(Span span, Log log, Decompressors decompressors, long maxKeyBytes) {
      this.span = span;
      this.decompressors = decompressors;
      visible = new Visibility(log);
      from = Math.max(span.from(), log.startOffset());
      nextOffset = span.to();
      keyBytesLeft = maxKeyBytes;
    }

    @Override
    public boolean visit(RecordBatch header, BatchCursor cursor) throws IOException {
      long endOffset = Math.min(header.lastOffset() + 1, span.to());
      bytesRead += header.sizeBytes();
      if (!header.isControl() && visible.statusOf(header) == Status.COMMITTED) {
        try (RecordReader records = decompressors.open(cursor.batch())) {
          for (LogRecord each = records.read(MAX_ONE_KEY_BYTES);
              each != null;
              each = records.read(MAX_ONE_KEY_BYTES)) {
            if (each.offset() >= from && each.offset() < endOffset && !add(each.key())) {
              nextOffset = each.offset() + 1;
              return false;
            }
          }
        }
      }
      if (bytesRead >= span.maxBytes()) {
        nextOffset = endOffset;
      }
      return bytesRead < span.maxBytes();
    }

    /** Tells whether there is room for another. */
    private boolean add(@Nullable ByteBuffer key) {
      keyBytesLeft -= key == null ? 0 : key.remaining();
      keys.add(key == null ? null : UTF_8.decode(Base64.getEncoder().encode(key)).toString());
      return keys.size() < span.maxRecords() && keyBytesLeft > 0;
    }
  }
}
