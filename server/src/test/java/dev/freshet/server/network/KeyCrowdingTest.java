package dev.freshet.server.network;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.server.api.RefusedRequestException;
import dev.freshet.server.runtime.KeyedLists;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopicConfig;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.MessageUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyCrowdingTest {
  @ParameterizedTest
  @ValueSource(shorts = {2, 7})
  void collidingKeysInAnInnerListAreRefused(short version) {
    // "Aa" and "BB" share a hash, and so does every string of as many of them.
    IntFunction<String> colliding =
        index -> Integer.toBinaryString(4096 + index).replace("0", "Aa").replace("1", "BB");

    assertThatThrownBy(() -> check(topicWithConfigs(colliding), version))
        .isInstanceOf(RefusedRequestException.class)
        .hasMessageContaining("colliding keys");
    assertThatNoException()
        .isThrownBy(() -> check(topicWithConfigs(index -> "key." + index), version));
  }

  @Test
  void theWalkFollowsEveryVersionOfEveryRequest() {
    for (ApiKeys api : ApiKeys.clientApis()) {
      for (short version : api.allVersions()) {
        assertThatNoException()
            .as("%s %d", api, version)
            .isThrownBy(() -> check(api.messageType.newRequest(), version));
      }
    }
  }

  private static CreateTopicsRequestData topicWithConfigs(IntFunction<String> name) {
    var topic = new CreatableTopic().setName("topic");
    var configs =
        IntStream.range(0, 4096)
            .mapToObj(index -> new CreatableTopicConfig().setName(name.apply(index)))
            .toList();
    KeyedLists.fill(
        topic.configs(), configs, CreatableTopicConfig::name, CreatableTopicConfig::setName);
    var request = new CreateTopicsRequestData();
    request.topics().add(topic);
    return request;
  }

  /** With spare bytes, so that the request is not too small to be looked at. */
  private static void check(ApiMessage request, short version) {
    ByteBuffer body = MessageUtil.toByteBufferAccessor(request, version).buffer();
    KeyCrowding.check(
        request.getClass(),
        version,
        ByteBuffer.allocate(body.remaining() + 1024).put(body).clear());
  }
}
