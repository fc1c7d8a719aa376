package dev.freshet.compat.connections;

import static dev.freshet.compat.harness.Answers.error;
import static dev.freshet.compat.harness.Answers.values;
import static dev.freshet.compat.harness.Requests.readFrom;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.Topic;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test offers a small broker far more than its memory, and then uses it as a bystander. */
@FreshetOnly
class MemoryLimitsTest {
  private static final int MIB = 1 << 20;
  private static final int LARGEST_REQUEST = 8 * MIB;

  @AutoClose
  private final BrokerProcess broker =
      BrokerProcess.create()
          .jvmOptions("-Xmx128m", "-XX:MaxDirectMemorySize=128m")
          .set("socket.request.max.bytes", LARGEST_REQUEST)
          .set("queued.max.request.bytes", 2 * LARGEST_REQUEST)
          .start();

  private final Topic topic = broker.createTopic(2);

  @AfterEach
  void neverRanOutOfMemory() {
    assertThat(broker.log()).doesNotContain("OutOfMemoryError", "OutOfDirectMemoryError");
    assertThat(broker.isAlive()).isTrue();
  }

  @Test
  void halfSentFramesStallNobodyElse() throws IOException {
    byte[] half =
        Arrays.copyOf(
            frame(Requests.produce(topic, 1, new byte[LARGEST_REQUEST - 1024]), 12),
            LARGEST_REQUEST / 2);

    try (var flood = new Flood(broker, 100)) {
      flood.offer(half);

      assertServes(10);
      assertServes(MIB / 2);
    }
    assertServes(MIB / 2);
  }

  @Test
  void sizesWithNoFrameBehindThemStallNobodyElse() throws IOException {
    try (var flood = new Flood(broker, 100)) {
      flood.offer(ByteBuffer.allocate(4).putInt(LARGEST_REQUEST).array());

      assertServes(10);
      assertServes(MIB / 2);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2_000, MIB / 2})
  void clientsThatNeverReadTheirFetchesArePushedBack(int recordBytes) throws IOException {
    try (var client = broker.connect()) {
      client.produce(topic, 1, Batch.of("x".repeat(recordBytes)));
    }

    assertPushedBack(frame(Requests.fetch(topic, readFrom(1, 0)), 12));
  }

  @Test
  void clientsThatNeverReadLargeAnswersArePushedBack() throws IOException {
    var request =
        new DescribeConfigsRequestData().setIncludeDocumentation(true).setIncludeSynonyms(true);
    request
        .resources()
        .add(
            new DescribeConfigsResource()
                .setResourceType(ConfigResource.Type.BROKER.id())
                .setResourceName("" + BrokerProcess.NODE_ID)
                .setConfigurationKeys(null));

    assertPushedBack(frame(request, 4));
  }

  @Test
  void clientsThatPipelineWaitingFetchesArePushedBack() throws IOException {
    assertPushedBack(frame(Requests.fetch(topic, readFrom(1, 0)).setMaxWaitMs(600_000), 12));
  }

  @Test
  void waitingFetchesCountThePartitionsOfTheirSession() throws IOException {
    int partitions = 10_000;
    var all = IntStream.range(0, partitions).mapToObj(index -> readFrom(index, 0));
    var opening =
        Requests.fetch(
            broker.createTopic(partitions), all.toArray(FetchRequestData.FetchPartition[]::new));
    var requests = new ByteArrayOutputStream();
    try (var client = broker.connect()) {
      int session = client.<FetchResponseData>call(opening.setSessionEpoch(0), 12).sessionId();
      assertThat(session).isNotZero();
      for (int epoch = 1; epoch <= 2_000; epoch++) {
        var next = new FetchRequestData().setSessionId(session).setSessionEpoch(epoch);
        requests.write(
            client.frame(next.setMinBytes(1).setMaxWaitMs(epoch == 1 ? 5_000 : 600_000), 12));
      }
      client.write(requests.toByteArray());

      assertThat(client.readFrame().remaining()).as("the first, after its wait").isPositive();
      assertServes(10);
    }
  }

  @Test
  void aRequestOfMillionsOfTinyEntriesCostsAtMostItsConnection() throws IOException {
    // A Metadata v1 request with a null client id.
    int size = LARGEST_REQUEST;
    var frame = ByteBuffer.allocate(4 + size).putInt(size);
    frame.putShort(ApiKeys.METADATA.id).putShort((short) 1).putInt(0).putShort((short) -1);
    frame.putInt(frame.remaining() / 2 - 2); // Each two zero bytes are a topic with an empty name.

    try (var flood = new Flood(broker, 4)) {
      flood.offer(frame.array());

      assertServes(10);
    }
  }

  @Test
  void aRequestPastTheSizeLimitIsRefusedOnItsSizeAlone() {
    try (var client = broker.connect()) {
      client.write(ByteBuffer.allocate(4).putInt(LARGEST_REQUEST + 1).array());

      assertThat(client.isClosedByBroker()).isTrue();
    }
    assertServes(10);
  }

  @Test
  void wholeRequestsThatTogetherPassTheLimitAreAllServed() {
    Topic roomy = broker.createTopic(1, Map.of("max.message.bytes", "" + LARGEST_REQUEST));
    var request = Requests.produce(roomy, 0, Batch.of("x".repeat(6 * MIB)).bytes());
    var writes = new ArrayList<CompletableFuture<Errors>>();
    for (int i = 0; i < 30; i++) {
      var own = request.duplicate();
      writes.add(
          CompletableFuture.supplyAsync(
              () -> {
                try (var client = broker.connect()) {
                  return error(client.produce(own, 12));
                }
              },
              task -> new Thread(task).start()));
    }

    assertThat(writes).extracting(CompletableFuture::join).containsOnly(Errors.NONE);
  }

  private void assertPushedBack(byte[] request) throws IOException {
    var requests = ByteBuffer.allocate(64 * MIB / request.length * request.length);
    while (requests.hasRemaining()) {
      requests.put(request);
    }
    try (var flood = new Flood(broker, 8)) {
      assertThat(flood.offer(requests.array())).as("bytes left unread").isGreaterThan(256L * MIB);

      assertServes(10);
      assertServes(MIB / 2);
    }
  }

  private void assertServes(int recordBytes) {
    String value = "x".repeat(recordBytes);
    try (var bystander = broker.connect()) {
      long offset = bystander.produce(topic, 0, Batch.of(value)).baseOffset();
      assertThat(values(bystander.fetch(topic, 0, offset))).containsExactly(value);
    }
  }

  private byte[] frame(ApiMessage request, int version) {
    try (var client = broker.connect()) {
      return client.frame(request, version);
    }
  }
}
