package dev.freshet.server.client;

import static java.util.Objects.requireNonNull;

import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.batch.LogRecord;
import dev.freshet.storage.batch.Marker;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.batch.RecordReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.AbortedTransaction;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.jspecify.annotations.Nullable;

/**
 * Reads partitions from their leaders, and follows those when they move. A partition's position is
 * always just past the last record that was handed over. One thread owns it.
 */
public final class RecordFetcher implements AutoCloseable {
  private static final int MAX_WAIT_MS = 100;
  private static final int PARTITION_BYTES = 1 << 20;
  private static final int RESPONSE_BYTES = 16 << 20;

  private final ClusterClient client;
  private final boolean committedOnly;
  private final int partitionBytes;
  private final Map<NamedPartition, Long> bytesFetched = new HashMap<>();
  private final Decompressors decompressors = new Decompressors();

  /** Those that got records go to the back, so that a full answer starves none. */
  private final Map<NamedPartition, Long> positions = new LinkedHashMap<>();

  private @Nullable ClusterLayout layout;
  private boolean caughtUp;

  /** With {@code committedOnly}, records of open and aborted transactions are left out. */
  public RecordFetcher(ClusterClient client, boolean committedOnly) {
    this(client, committedOnly, PARTITION_BYTES);
  }

  /** Asks for at most {@code partitionBytes} of a partition at a time. */
  public RecordFetcher(ClusterClient client, boolean committedOnly, int partitionBytes) {
    this.partitionBytes = partitionBytes;
    this.client = client;
    this.committedOnly = committedOnly;
  }

  /** Takes the records of a poll. */
  public interface Receiver {
    /** Returns whether it wants another. */
    boolean accept(NamedPartition partition, RecordBatch batch, LogRecord record);
  }

  /** Reads these partitions too, or from other offsets. */
  public void seek(Map<NamedPartition, Long> offsets) {
    positions.putAll(offsets);
    layout = null;
  }

  /** A receiver may call this for the partition whose record it has. */
  public void forget(NamedPartition partition) {
    positions.remove(partition);
  }

  /** The size of all that brokers have sent of a partition. */
  public long bytesFetched(NamedPartition partition) {
    return bytesFetched.getOrDefault(partition, 0L);
  }

  public void forgetAll() {
    positions.clear();
  }

  /** Lacks the partitions whose position turned out to lie outside their log. */
  public Map<NamedPartition, Long> positions() {
    return Map.copyOf(positions);
  }

  /**
   * Fetches once from each leader, waiting briefly if the last poll brought nothing. What may pass,
   * such as a broker that is down, is left for the next poll.
   */
  public void poll(Receiver receiver) throws IOException {
    boolean wasCaughtUp = caughtUp;
    caughtUp = true;
    Map<BrokerAddress, CompletableFuture<FetchResponseData>> answers = new LinkedHashMap<>();
    for (var led : leaders().entrySet()) {
      var request = request(led.getValue()).setMaxWaitMs(wasCaughtUp ? MAX_WAIT_MS : 0);
      answers.put(led.getKey(), client.send(led.getKey(), request, 12, new FetchResponseData()));
    }
    for (var answer : answers.entrySet()) {
      try {
        var response = client.answerOf(answer.getKey(), answer.getValue(), Duration.ZERO);
        RequestFailure.checkFor(answer.getKey(), response.errorCode());
        if (!deliver(response, receiver)) {
          return;
        }
      } catch (RequestFailure e) {
        lookAgainAfter(e);
      }
    }
    if (caughtUp && (layout == null || answers.isEmpty())) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(MAX_WAIT_MS));
    }
  }

  private Map<BrokerAddress, List<NamedPartition>> leaders() throws RequestFailure {
    ClusterLayout known = layout;
    if (known == null) {
      try {
        known = client.layout(NamedPartition.byTopic(positions.keySet()).keySet(), false);
      } catch (RequestFailure e) {
        lookAgainAfter(e);
        return Map.of();
      }
    }
    var leaders = known.byLeader(positions.keySet());
    boolean allLed = leaders.values().stream().mapToInt(List::size).sum() == positions.size();
    layout = allLed ? known : null;
    return leaders;
  }

  private void lookAgainAfter(RequestFailure failure) throws RequestFailure {
    if (!failure.isPassing()) {
      throw failure;
    }
    layout = null;
  }

  private FetchRequestData request(List<NamedPartition> partitions) {
    List<FetchTopic> topics = new ArrayList<>();
    for (NamedPartition partition : partitions) {
      if (topics.isEmpty() || !topics.get(topics.size() - 1).topic().equals(partition.topic())) {
        topics.add(new FetchTopic().setTopic(partition.topic()));
      }
      topics
          .get(topics.size() - 1)
          .partitions()
          .add(
              new FetchPartition()
                  .setPartition(partition.index())
                  .setFetchOffset(positionOf(partition))
                  .setPartitionMaxBytes(partitionBytes));
    }
    return new FetchRequestData()
        .setMinBytes(1)
        .setMaxBytes(RESPONSE_BYTES)
        .setIsolationLevel((byte) (committedOnly ? 1 : 0))
        .setTopics(topics);
  }

  private boolean deliver(FetchResponseData response, Receiver receiver) throws IOException {
    for (var topic : response.responses()) {
      for (PartitionData data : topic.partitions()) {
        var partition = new NamedPartition(topic.topic(), data.partitionIndex());
        try {
          RequestFailure.checkFor(partition, data.errorCode());
        } catch (RequestFailure e) {
          if (e.error() == Errors.OFFSET_OUT_OF_RANGE) {
            positions.remove(partition);
          } else {
            lookAgainAfter(e);
          }
          continue;
        }
        if (data.records() instanceof MemoryRecords records && records.sizeInBytes() > 0) {
          caughtUp = false;
          bytesFetched.merge(partition, (long) records.sizeInBytes(), Long::sum);
          positions.put(partition, positions.remove(partition));
          if (!deliver(partition, records.buffer(), data.abortedTransactions(), receiver)) {
            return false;
          }
        }
      }
    }
    return true;
  }

  private boolean deliver(
      NamedPartition partition,
      ByteBuffer bytes,
      @Nullable List<AbortedTransaction> aborted,
      Receiver receiver)
      throws IOException {
    var upcoming = new PriorityQueue<>(Comparator.comparingLong(AbortedTransaction::firstOffset));
    upcoming.addAll(Objects.requireNonNullElse(aborted, List.of()));
    Set<Long> aborting = new HashSet<>();
    for (RecordBatch batch = next(bytes); batch != null; batch = next(bytes)) {
      if (!batch.hasValidChecksum()) {
        throw new IOException(
            "The batch at offset " + batch.baseOffset() + " of " + partition + " is damaged.");
      }
      while (!upcoming.isEmpty() && upcoming.element().firstOffset() <= batch.lastOffset()) {
        aborting.add(upcoming.remove().producerId());
      }
      if (batch.isControl()) {
        Marker marker = Marker.in(batch);
        if (marker != null && !marker.commit()) {
          aborting.remove(batch.producerId());
        }
      } else if (!(batch.isTransactional() && aborting.contains(batch.producerId()))
          && !deliver(partition, batch, receiver)) {
        return false;
      }
      if (!positions.containsKey(partition)) {
        break;
      }
      positions.merge(partition, batch.lastOffset() + 1, Math::max);
    }
    return true;
  }

  private boolean deliver(NamedPartition partition, RecordBatch batch, Receiver receiver)
      throws IOException {
    try (RecordReader reader = decompressors.open(batch)) {
      for (LogRecord record = reader.read(); record != null; record = reader.read()) {
        if (record.offset() >= positionOf(partition)) {
          positions.put(partition, record.offset() + 1);
          if (!receiver.accept(partition, batch, record)) {
            return false;
          }
          if (!positions.containsKey(partition)) {
            break;
          }
        }
      }
    }
    return true;
  }

  /** Null at the end, where an answer may hold a part of a batch. */
  private static @Nullable RecordBatch next(ByteBuffer bytes) {
    if (bytes.remaining() < RecordBatch.HEADER_BYTES) {
      return null;
    }
    int sizeBytes = Math.max(RecordBatch.HEADER_BYTES, new RecordBatch(bytes).sizeBytes());
    if (sizeBytes > bytes.remaining()) {
      return null;
    }
    var batch = new RecordBatch(bytes.slice(bytes.position(), sizeBytes));
    bytes.position(bytes.position() + sizeBytes);
    return batch;
  }

  private long positionOf(NamedPartition partition) {
    return requireNonNull(positions.get(partition));
  }

  @Override
  public void close() {
    decompressors.close();
  }
}
