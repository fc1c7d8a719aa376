package dev.freshet.server.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyedListsTest {
  /** Added one by one, the largest list would take days. */
  @ParameterizedTest
  @ValueSource(ints = {0, 16, 17, 100_000})
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void keepsNamesThatAreEqualCollideOrAreNullInOrder(int count) {
    String[] sameHash = {"Aa", "BB", null};
    List<String> names = new ArrayList<>();
    for (int index = 0; index < count; index++) {
      names.add(sameHash[index % sameHash.length]);
    }
    var response = new MetadataResponseData();

    KeyedLists.fill(
        response.topics(),
        names.stream().map(name -> new MetadataResponseTopic().setName(name)).toList(),
        MetadataResponseTopic::name,
        MetadataResponseTopic::setName);

    assertThat(response.topics().stream().map(MetadataResponseTopic::name).toList())
        .isEqualTo(names);
  }
}
