package dev.freshet.server.advice;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.client.ClusterClient;
import dev.freshet.server.client.ClusterLayout;
import dev.freshet.server.client.NamedPartition;
import dev.freshet.server.client.OffsetLookup;
import dev.freshet.server.client.RecordFetcher;
import dev.freshet.server.client.RequestFailure;
import dev.freshet.storage.batch.LogRecord;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Reads keys over the Kafka protocol, with no group, so it leaves nothing behind on a broker. */
public final class ClientSource implements KeySource {
  /** A span also ends once its records are this many times its limit when decompressed. */
  private static final int MAX_INFLATION = 32;

  private static final int FETCH_BYTES = 256 << 10;

  private final ClusterClient client;

  public ClientSource(ClusterClient client) {
    this.client = client;
  }

  @Override
  public List<Extent> extents(String topic) throws IOException {
    var offsets = new OffsetLookup(client, true);
    ClusterLayout layout = client.retrying(() -> client.layout(List.of(topic), false));
    short error = layout.topics().get(0).errorCode();
    if (error == Errors.UNKNOWN_TOPIC_OR_PARTITION.code()) {
      throw new IOException("There is no topic " + topic + ".");
    }
    RequestFailure.checkFor(topic, error);
    Map<NamedPartition, Long> starts = offsets.at(OffsetLookup.EARLIEST, layout.partitions());
    Map<NamedPartition, Long> ends = offsets.at(OffsetLookup.LATEST, layout.partitions());
    List<Extent> extents = new ArrayList<>();
    for (NamedPartition partition : layout.partitions()) {
      Long start = starts.get(partition);
      Long end = ends.get(partition);
      if (start == null || end == null) {
        throw new IOException(partition + " has no leader, so " + topic + " cannot be judged.");
      }
      extents.add(new Extent(start, end));
    }
    return extents;
  }

  @Override
  public void read(String topic, List<Span> spans, Sink sink) throws IOException {
    int fetchBytes = Math.min(FETCH_BYTES, spans.stream().mapToInt(Span::maxBytes).max().orElse(1));
    try (var fetcher = new RecordFetcher(client, true, fetchBytes)) {
      Map<NamedPartition, Reading> open = new HashMap<>();
      for (Span span : spans) {
        var partition = new NamedPartition(topic, span.partition());
        open.put(partition, new Reading(partition, span, fetcher, sink));
        fetcher.seek(Map.of(partition, span.from()));
      }
      long progressNanos = System.nanoTime();
      while (!open.isEmpty()) {
        Map<NamedPartition, Long> before = fetcher.positions();
        fetcher.poll(
            (partition, batch, record) -> {
              requireNonNull(open.get(partition)).take(record);
              return true;
            });
        Map<NamedPartition, Long> after = fetcher.positions();
        open.values().removeIf(reading -> reading.endsAt(after.get(reading.partition)));
        if (!after.equals(before)) {
          progressNanos = System.nanoTime();
        } else if (System.nanoTime() - progressNanos > client.timeout().toNanos()) {
          throw new IOException(
              "No records came from " + Collections.min(open.keySet()) + " in time.");
        }
      }
    }
  }

  /** One span under way. */
  private static final class Reading {
    private final NamedPartition partition;
    private final Span span;
    private final RecordFetcher fetcher;
    private final Sink sink;
    private long nextOffset;
    private int records;
    private long plainBytes;

    Reading(NamedPartition partition, Span span, RecordFetcher fetcher, Sink sink) {
      this.partition = partition;
      this.span = span;
      this.fetcher = fetcher;
      this.sink = sink;
      nextOffset = span.from();
    }

    void take(LogRecord record) {
      nextOffset = record.offset() + 1;
      if (record.offset() < span.to()) {
        sink.key(span.partition(), record.key());
        records++;
        plainBytes += sizeOf(record.key()) + sizeOf(record.value());
        for (LogRecord.Header header : record.headers()) {
          plainBytes += sizeOf(header.key()) + sizeOf(header.value());
        }
      }
      if (nextOffset >= span.to()
          || records >= span.maxRecords()
          || plainBytes >= (long) MAX_INFLATION * span.maxBytes()) {
        fetcher.forget(partition);
      }
    }

    /** There is no position once the span has its fill, or retention has overtaken it. */
    boolean endsAt(@Nullable Long position) {
      long bytes = fetcher.bytesFetched(partition);
      if (position != null) {
        nextOffset = position;
        if (position < span.to() && bytes < span.maxBytes()) {
          return false;
        }
      }
      fetcher.forget(partition);
      sink.passed(span.partition(), nextOffset, bytes);
      return true;
    }

    private static long sizeOf(@Nullable ByteBuffer bytes) {
      return bytes == null ? 0 : bytes.remaining();
    }
  }
}
