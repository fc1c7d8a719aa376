package dev.freshet.compat.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.message.DeleteRecordsResponseData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.requests.RequestUtils;

/**
 * One blocking connection that sends exactly what it is given. Every answer is checked for its
 * correlation id and for spare bytes. One thread may send while another receives.
 */
@SuppressWarnings("TypeParameterUnusedInFormals") // The request decides the type of its answer.
public final class RawClient implements AutoCloseable {
  private final Socket socket;
  private final DataInputStream in;
  private final Queue<RequestHeaderData> unanswered = new ConcurrentLinkedQueue<>();
  private String clientId = "raw";
  private int nextCorrelationId;

  public RawClient(String host, int port) {
    this(connected(host, port));
  }

  /** Takes over a connected socket, which may be one of TLS. */
  public RawClient(Socket socket) {
    this.socket = socket;
    try {
      socket.setTcpNoDelay(true);
      socket.setSoTimeout((int) Eventually.PATIENCE.toMillis());
      in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    } catch (IOException e) {
      close();
      throw new UncheckedIOException(e);
    }
  }

  private static Socket connected(String host, int port) {
    try {
      return new Socket(host, port);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sets how long an answer may take before the read fails. */
  public RawClient patience(Duration time) {
    try {
      socket.setSoTimeout((int) time.toMillis());
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sets the client id of later requests; null is allowed. */
  public RawClient clientId(String clientId) {
    this.clientId = clientId;
    return this;
  }

  /** Sends a request and reads its answer. */
  public <R extends ApiMessage> R call(ApiMessage request, int version) {
    send(request, version);
    return receive();
  }

  /** Sends a request without waiting; {@link #receive} reads the answers in order. */
  public void send(ApiMessage request, int version) {
    write(frame(request, version));
  }

  /** Encodes a request for {@link #write} and expects its answer, unless it is an acks=0 write. */
  public byte[] frame(ApiMessage request, int version) {
    var header = header(request.apiKey(), version);
    if (!(request instanceof ProduceRequestData produce && produce.acks() == 0)) {
      expect(header);
    }
    return frame(header, request);
  }

  /** Encodes a request, size first, under a header of the caller's. */
  public static byte[] frame(RequestHeaderData header, ApiMessage request) {
    short version = header.requestApiVersion();
    short headerVersion = ApiMessageType.fromApiKey(request.apiKey()).requestHeaderVersion(version);
    ByteBuffer body = RequestUtils.serialize(header, headerVersion, request, version);
    return ByteBuffer.allocate(4 + body.remaining()).putInt(body.remaining()).put(body).array();
  }

  /** A header with this connection's next correlation id. */
  public RequestHeaderData header(int apiKey, int version) {
    return new RequestHeaderData()
        .setRequestApiKey((short) apiKey)
        .setRequestApiVersion((short) version)
        .setCorrelationId(nextCorrelationId++)
        .setClientId(clientId);
  }

  /** Tells {@link #receive} how to read the answer to a request that the caller encoded. */
  public void expect(RequestHeaderData header) {
    unanswered.add(header);
  }

  public void write(byte[] bytes) {
    try {
      socket.getOutputStream().write(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads the answer to the oldest unanswered request. */
  @SuppressWarnings("unchecked")
  public <R extends ApiMessage> R receive() {
    var bytes = new ByteBufferAccessor(readFrame());
    RequestHeaderData request = unanswered.remove();
    var api = ApiMessageType.fromApiKey(request.requestApiKey());
    short version = request.requestApiVersion();
    var header = new ResponseHeaderData(bytes, api.responseHeaderVersion(version));
    assertThat(header.correlationId()).as("correlation id").isEqualTo(request.correlationId());
    ApiMessage answer = api.newResponse();
    answer.read(bytes, version);
    assertThat(bytes.remaining()).as("spare bytes after %s v%d", api, version).isZero();
    return (R) answer;
  }

  /** Reads the next frame, without its size. */
  public ByteBuffer readFrame() {
    try {
      byte[] frame = new byte[in.readInt()];
      in.readFully(frame);
      return ByteBuffer.wrap(frame);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether the connection stays open and silent for so long. It consumes nothing. */
  public boolean staysSilentFor(Duration time) {
    try {
      socket.setSoTimeout((int) time.toMillis());
      try {
        in.mark(1);
        in.read();
        in.reset();
        return false;
      } catch (SocketTimeoutException silent) {
        return true;
      } finally {
        socket.setSoTimeout((int) Eventually.PATIENCE.toMillis());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits for the broker's next move, and says whether that is to close the connection. */
  public boolean isClosedByBroker() {
    try {
      return in.read() < 0;
    } catch (SocketException reset) {
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes one batch with acks=all. */
  public PartitionProduceResponse produce(Topic topic, int partition, Batch batch) {
    return produce(Requests.produce(topic, partition, batch.bytes()), 12);
  }

  /** Sends a Produce for one partition and returns that partition's answer. */
  public PartitionProduceResponse produce(ProduceRequestData request, int version) {
    ProduceResponseData answer = call(request, version);
    return only(only(answer.responses()).partitionResponses());
  }

  /** Reads up to 1 MiB without waiting. */
  public PartitionData fetch(Topic topic, int partition, long offset) {
    return fetch(Requests.fetch(topic, Requests.readFrom(partition, offset)), 12);
  }

  /** Sends a Fetch for one partition and returns that partition's answer. */
  public PartitionData fetch(FetchRequestData request, int version) {
    FetchResponseData answer = call(request, version);
    return only(only(answer.responses()).partitions());
  }

  /** Sends a ListOffsets for one partition and returns that partition's answer. */
  public ListOffsetsPartitionResponse listOffsets(ListOffsetsRequestData request, int version) {
    ListOffsetsResponseData answer = call(request, version);
    return only(only(answer.topics()).partitions());
  }

  public long endOffset(Topic topic, int partition) {
    return listOffsets(Requests.listOffsets(topic.name(), partition, Requests.LATEST), 7).offset();
  }

  /** The partition's leader epoch, as Metadata tells it. */
  public int leaderEpoch(Topic topic, int partition) {
    var request = new MetadataRequestData();
    request.topics().add(new MetadataRequestTopic().setName(topic.name()));
    MetadataResponseData answer = call(request, 12);
    var partitions = only(answer.topics()).partitions().stream();
    return only(partitions.filter(p -> p.partitionIndex() == partition).toList()).leaderEpoch();
  }

  /** An id for an idempotent producer, whose first epoch is 0. */
  public long newProducerId() {
    var request = new InitProducerIdRequestData().setTransactionalId(null);
    var answer = new AtomicReference<InitProducerIdResponseData>();
    Eventually.holds( // Kafka refuses until it has obtained its first block of ids.
        () -> {
          answer.set(call(request, 4));
          assertThat(answer.get().errorCode()).isZero();
        });
    return answer.get().producerId();
  }

  /** Moves the partition's log start to an offset. */
  public void deleteRecords(Topic topic, int partition, long beforeOffset) {
    DeleteRecordsResponseData answer =
        call(Requests.deleteRecords(topic, partition, beforeOffset), 2);
    assertThat(only(only(answer.topics()).partitions()).errorCode()).isZero();
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static <T> T only(Collection<T> entries) {
    assertThat(entries).hasSize(1);
    return entries.iterator().next();
  }
}
