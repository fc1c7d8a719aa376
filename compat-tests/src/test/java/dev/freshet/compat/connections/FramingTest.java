package dev.freshet.compat.connections;

import static dev.freshet.compat.harness.Answers.values;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.types.RawTaggedField;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@SharedBroker
class FramingTest {
  private final BrokerProcess broker;
  @AutoClose private final RawClient client;

  FramingTest(BrokerProcess broker) {
    this.broker = broker;
    client = broker.connect();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 12})
  void acceptsSpareBytesAfterARequest(int version) {
    byte[] frame = client.frame(new MetadataRequestData(), version);

    client.write(resized(frame, frame.length + 5));

    assertThat(client.<MetadataResponseData>receive().brokers()).hasSize(1);
    assertServed(client);
  }

  @Test
  void acceptsANullClientId() {
    assertServed(client.clientId(null));
  }

  @Test
  void acceptsUnknownTaggedFields() {
    Topic topic = broker.createTopic(1);
    var field = new RawTaggedField(77, new byte[] {1, 2, 3});
    var header = client.header(ApiKeys.PRODUCE.id, 12);
    var request = Requests.produce(topic, 0, Batch.of("a").bytes());
    header.unknownTaggedFields().add(field);
    request.unknownTaggedFields().add(field);
    request
        .topicData()
        .forEach(entry -> entry.partitionData().get(0).unknownTaggedFields().add(field));

    client.expect(header);
    client.write(RawClient.frame(header, request));
    client.receive();

    assertThat(values(client.fetch(topic, 0, 0))).containsExactly("a");
  }

  @Test
  void acceptsARequestThatArrivesAByteAtATime() {
    for (byte next : client.frame(new MetadataRequestData(), 12)) {
      assertThat(client.staysSilentFor(Duration.ofMillis(2))).isTrue();
      client.write(new byte[] {next});
    }

    assertThat(client.<MetadataResponseData>receive().brokers()).hasSize(1);
  }

  /** Headers here are: size, API key, version, correlation id, null client id. */
  static Stream<Named<byte[]>> badFrames() {
    return Stream.of(
        named("negative size", hex("ffffffff")),
        named("size past the limit", hex("7fffffff 0003 0001")),
        named("empty frame", hex("00000000")),
        named("half a header", hex("00000003 0003 00")),
        named("unknown API", hex("0000000a 7fff 0000 00000001 ffff")),
        named("negative API", hex("0000000a ffff 0000 00000001 ffff")),
        named("controller's API", hex("0000000b 003e 0000 00000001 ffff 00")),
        named("future version", hex("0000000f 0003 0063 00000001 ffff 00 01000000")),
        named("negative version", hex("0000000e 0003 ffff 00000001 ffff 00000000")),
        named("Produce v2", hex("00000014 0000 0002 00000001 ffff 0001 00001000 00000000")),
        named("no body", hex("0000000a 0003 0001 00000001 ffff")),
        named("client id past the frame", hex("0000000c 0003 0001 00000001 7fff 6162")),
        named("array past the frame", hex("0000000e 0003 0001 00000001 ffff 7fffffff")),
        named("string past the frame", hex("00000011 0003 0001 00000001 ffff 00000001 7fff 61")),
        named("endless varint", hex("00000012 0003 000c 00000001 ffff 00 ffffffffffffff")),
        named("tag past the frame", hex("00000011 0003 000c 00000001 ffff 01 05 ffffffff07")),
        named("HTTP", "GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8)),
        named("TLS hello", hex("1603010200010001fc0303")));
  }

  @ParameterizedTest
  @MethodSource("badFrames")
  void aBadFrameCostsOnlyItsConnection(byte[] frame) {
    assertServed(client);

    try (var offender = broker.connect()) {
      offender.write(frame);
      assertThat(offender.isClosedByBroker()).isTrue();
    }

    assertServed(client);
  }

  @Test
  void aProduceThatIsCutShortAnywhereStoresNothing() {
    Topic topic = broker.createTopic(1);
    var request = Requests.produce(topic, 0, Batch.of("a").bytes());
    byte[] frame = RawClient.frame(client.header(ApiKeys.PRODUCE.id, 12), request);

    for (int length = Integer.BYTES; length < frame.length; length++) {
      try (var offender = broker.connect()) {
        offender.write(resized(frame, length));
        assertThat(offender.isClosedByBroker()).as("cut to %d bytes", length).isTrue();
      }
    }

    assertThat(client.endOffset(topic, 0)).isZero();
  }

  private static void assertServed(RawClient client) {
    MetadataResponseData answer = client.call(new MetadataRequestData(), 12);
    assertThat(answer.brokers()).hasSize(1);
  }

  /** The frame cut or padded, with its size to match. */
  private static byte[] resized(byte[] frame, int length) {
    return ByteBuffer.wrap(Arrays.copyOf(frame, length)).putInt(length - Integer.BYTES).array();
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits.replace(" ", ""));
  }
}
