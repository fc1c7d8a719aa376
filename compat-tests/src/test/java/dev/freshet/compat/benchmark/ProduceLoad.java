package dev.freshet.compat.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * Keeps five Produce requests in flight on each of several connections, from the calling thread. It
 * shares the processors with the broker, so it encodes each connection's request once and reads two
 * fields of an answer. Connection {@code i} writes to partition {@code i % partitions}.
 */
final class ProduceLoad implements Closeable {
  private static final int IN_FLIGHT = 5;
  private static final int SILENCE_LIMIT_MS = 120_000;

  // Positions in a framed answer about one partition, in DirectClient.PRODUCE_VERSION.
  private static final int ERROR_POSITION = 31;
  static final int BASE_OFFSET_POSITION = 33;

  private final InetSocketAddress address;
  private final LoadTopic topic;
  private final MemoryRecords batch;
  private final int recordsPerBatch;
  private final long[] expectedEndOffsets;
  private final Selector selector = Selector.open();
  private final List<Pipeline> pipelines = new ArrayList<>();
  private long unsent;
  private long unanswered;
  private long answered;

  ProduceLoad(InetSocketAddress address, LoadTopic topic, int connections, MemoryRecords batch)
      throws IOException {
    this(address, topic, connections, batch, endOffsets(address, topic));
  }

  /** For a server that cannot be asked for its end offsets. */
  ProduceLoad(
      InetSocketAddress address,
      LoadTopic topic,
      int connections,
      MemoryRecords batch,
      long[] endOffsets)
      throws IOException {
    this.address = address;
    this.topic = topic;
    this.batch = batch;
    recordsPerBatch = batch.firstBatch().countOrNull();
    expectedEndOffsets = endOffsets;
    for (int i = 0; i < connections; i++) {
      pipelines.add(new Pipeline(i % topic.partitions()));
    }
  }

  /** Adds about {@code sizeBytes} of full batches to the topic, and returns its end offsets. */
  static long[] fill(InetSocketAddress address, LoadTopic topic, long sizeBytes)
      throws IOException {
    try (var load = new ProduceLoad(address, topic, topic.partitions(), JsonRecords.fullBatch())) {
      load.run(Duration.ofDays(1), sizeBytes);
      return load.checkStored();
    }
  }

  /** Sends until either limit is reached, awaits every answer, and returns how many there were. */
  long run(Duration time, long maxBytes) throws IOException {
    long deadline = System.nanoTime() + time.toNanos();
    unsent = Math.max(1, maxBytes / batch.sizeInBytes());
    answered = 0;
    for (Pipeline pipeline : pipelines) {
      pipeline.send(IN_FLIGHT);
    }
    while (unanswered > 0) {
      if (selector.select(key -> ((Pipeline) key.attachment()).proceed(), SILENCE_LIMIT_MS) == 0) {
        throw new IOException(unanswered + " Produce requests got no answer");
      }
      if (System.nanoTime() - deadline > 0) {
        unsent = 0;
      }
    }
    return answered;
  }

  /** The answers of the last run. */
  long answered() {
    return answered;
  }

  /**
   * Checks that each partition grew by what was acknowledged, and reads back the last batch of each
   * connection. Returns the end offsets.
   */
  long[] checkStored() throws IOException {
    try (var client = new DirectClient(address)) {
      long[] endOffsets = client.endOffsets(topic);
      assertThat(endOffsets).as("end offsets after the load").isEqualTo(expectedEndOffsets);
      for (Pipeline pipeline : pipelines) {
        if (pipeline.lastBaseOffset >= 0) {
          client.checkHolds(topic, pipeline.partition, pipeline.lastBaseOffset, batch);
        }
      }
      return endOffsets;
    }
  }

  @Override
  public void close() throws IOException {
    selector.close();
    for (Pipeline pipeline : pipelines) {
      pipeline.channel.close();
    }
  }

  private static long[] endOffsets(InetSocketAddress address, LoadTopic topic) throws IOException {
    try (var client = new DirectClient(address)) {
      return client.endOffsets(topic);
    }
  }

  private final class Pipeline {
    private final int partition;
    private final SocketChannel channel;
    private final SelectionKey key;
    private final int requestBytes;
    private final ByteBuffer answers = ByteBuffer.allocateDirect(4096);

    /** Copies of the request, end to end. The bytes that remain are owed to the socket. */
    private final ByteBuffer requests;

    private long lastBaseOffset = -1;

    Pipeline(int partition) throws IOException {
      this.partition = partition;
      var request = DirectClient.produceRequest(topic, IntStream.of(partition), batch);
      byte[] frame = Connection.frame(request, DirectClient.PRODUCE_VERSION);
      requestBytes = frame.length;
      requests = ByteBuffer.allocateDirect(IN_FLIGHT * requestBytes);
      while (requests.hasRemaining()) {
        requests.put(frame);
      }

      var connection = new Connection(address);
      // An answer shows that the broker has accepted the connection, so that is not timed.
      connection.call(new ApiVersionsRequestData(), (short) 0, new ApiVersionsResponseData());
      channel = connection.channel();
      key = channel.configureBlocking(false).register(selector, SelectionKey.OP_READ, this);
    }

    void proceed() {
      try {
        send(receive());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    void send(int wanted) throws IOException {
      int count = (int) Math.min(wanted, unsent);
      unsent -= count;
      unanswered += count;
      // The copies are equal, so stepping back by whole requests keeps the stream intact.
      requests.position(requests.position() - count * requestBytes);
      if (requests.hasRemaining()) {
        channel.write(requests);
      }
      key.interestOps(SelectionKey.OP_READ | (requests.hasRemaining() ? SelectionKey.OP_WRITE : 0));
    }

    private int receive() throws IOException {
      if (channel.read(answers) < 0) {
        throw new EOFException("The broker closed a producer's connection");
      }
      answers.flip();
      int count = 0;
      while (answers.remaining() >= Integer.BYTES) {
        int start = answers.position();
        int end = start + Integer.BYTES + answers.getInt(start);
        if (end > answers.limit()) {
          break;
        }
        acknowledge(
            answers.getShort(start + ERROR_POSITION),
            answers.getLong(start + BASE_OFFSET_POSITION));
        answers.position(end);
        count++;
      }
      answers.compact();
      return count;
    }

    private void acknowledge(short errorCode, long baseOffset) {
      DirectClient.check(errorCode);
      if (baseOffset <= lastBaseOffset) {
        throw new AssertionError("Offset " + baseOffset + " was given after " + lastBaseOffset);
      }
      lastBaseOffset = baseOffset;
      expectedEndOffsets[partition] += recordsPerBatch;
      unanswered--;
      answered++;
    }
  }
}
