package dev.freshet.server.advice;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads keys as a read_committed consumer sees them. Its calls may block. */
public interface KeySource {
  /** A partition's first offset, and its last stable offset. */
  record Extent(long start, long end) {}

  /**
   * Offsets to read, from {@code from} and below {@code to}. Reading stops early after {@code
   * maxRecords}, or with the batch that reaches {@code maxBytes} as stored.
   */
  record Span(int partition, long from, long to, int maxRecords, int maxBytes) {}

  /** Takes what was read, on the calling thread. */
  interface Sink {
    /** One committed record. The key is not kept. */
    void key(int partition, @Nullable ByteBuffer key);

    /** Ends a span: all its offsets below {@code nextOffset} were passed, at this cost. */
    void passed(int partition, long nextOffset, long bytesRead);
  }

  /** One for each partition, in order. Fails if the topic is unknown or a leader is missing. */
  List<Extent> extents(String topic) throws IOException;

  /** Reads at most 64 spans, each of another partition. Markers and aborted records are skipped. */
  void read(String topic, List<Span> spans, Sink sink) throws IOException;
}
