package dev.freshet.compat.connections;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.SharedBroker;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Kafka's message classes take cubic time to list one name many times, which for these requests
 * would be hours. So they are written by hand, and their answers are not decoded.
 */
@FreshetOnly
@SharedBroker
class RepeatedNamesTest {
  private static final int TOPICS = 10_000;

  @ParameterizedTest
  @EnumSource(names = {"PRODUCE", "OFFSET_FOR_LEADER_EPOCH"})
  void aRequestThatWouldTakeHoursToDecodeIsRefused(ApiKeys api, BrokerProcess broker) {
    try (var client = broker.connect()) {
      client.write(frame(api, index -> "topic"));

      assertThat(client.isClosedByBroker()).isTrue();
    }
  }

  @Test
  void anAnswerThatRepeatsOneTopicIsMadeInLinearTime(BrokerProcess broker) {
    try (var client = broker.connect()) {
      client.write(frame(ApiKeys.DELETE_RECORDS, index -> "topic"));

      assertThat(client.readFrame().remaining()).isGreaterThan(TOPICS * 10);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"%d", "topic-%d", "t%05d", "tenant-%d.orders"})
  void manyNumberedTopicsAreAnswered(String names, BrokerProcess broker) {
    try (var client = broker.connect()) {
      client.write(frame(ApiKeys.PRODUCE, names::formatted));

      assertThat(client.readFrame().remaining()).isGreaterThan(TOPICS * 7);
    }
  }

  /** A request in its oldest version that lists topics without partitions. */
  private static byte[] frame(ApiKeys api, IntFunction<String> name) {
    var frame = ByteBuffer.allocate(64 + TOPICS * 32);
    frame.putInt(frame.capacity() - Integer.BYTES);
    frame.putShort(api.id).putShort(api.oldestVersion()).putInt(1).putShort((short) -1);
    if (api == ApiKeys.PRODUCE) {
      frame.putShort((short) -1).putShort((short) 1).putInt(1000); // No id; acks and timeout.
    }
    frame.putInt(TOPICS);
    for (int index = 0; index < TOPICS; index++) {
      byte[] text = name.apply(index).getBytes(UTF_8);
      frame.putShort((short) text.length).put(text).putInt(0);
    }
    return frame.array();
  }
}
