package dev.freshet.compat.benchmark;

import java.io.Closeable;
import java.io.IOException;
import org.apache.kafka.common.record.internal.RecordBatch;

/** One connection that reads a partition from start to end, over and over. */
final class LogReading implements Closeable {
  private static final int FETCH_BYTES = 1 << 20;

  private final DirectClient client;
  private final LoadTopic topic;
  private final int partition;
  private final long endOffset;
  private long offset;

  LogReading(Node node, LoadTopic topic, int partition) throws IOException {
    this.client = new DirectClient(node.address());
    this.topic = topic;
    this.partition = partition;
    this.endOffset = client.endOffsets(topic)[partition];
  }

  boolean isAtStart() {
    return offset == 0;
  }

  /** Fetches once, checks that the batches follow on, and returns their size. */
  long next() throws IOException {
    long bytes = 0;
    // The iterator leaves out a last batch that the size limit cut short.
    for (RecordBatch batch : client.fetch(topic, partition, offset, FETCH_BYTES).batches()) {
      if (batch.baseOffset() != offset) {
        throw new AssertionError(
            "Expected offset " + offset + " but fetched " + batch.baseOffset());
      }
      offset = batch.nextOffset();
      bytes += batch.sizeInBytes();
    }
    if (bytes == 0) {
      throw new AssertionError("A fetch at offset " + offset + " returned no whole batch");
    }
    offset %= endOffset;
    return bytes;
  }

  @Override
  public void close() throws IOException {
    client.close();
  }
}
