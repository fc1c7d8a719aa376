package dev.freshet.compat.groups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Versions;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.requests.FindCoordinatorResponse;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

final class FindCoordinatorTest extends OneGroup {
  static IntStream versions() {
    return Versions.of(ApiKeys.FIND_COORDINATOR);
  }

  @ParameterizedTest
  @MethodSource("versions")
  void namesTheBroker(int version) {
    var request = new FindCoordinatorRequestData();
    List<String> keys = version < 4 ? List.of(group.id) : List.of(group.id, "", "other");
    FindCoordinatorResponseData answer =
        group.call(
            version < 4 ? request.setKey(group.id) : request.setCoordinatorKeys(keys), version);

    assertThat(new FindCoordinatorResponse(answer).coordinators())
        .hasSameSizeAs(keys)
        .extracting("errorCode", "nodeId", "host", "port")
        .containsOnly(tuple((short) 0, BrokerProcess.NODE_ID, BrokerProcess.HOST, broker.port()));
    assertThat(answer.coordinators()).extracting("key").isEqualTo(version < 4 ? List.of() : keys);
  }
}
