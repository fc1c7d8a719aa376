package dev.freshet.compat.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import dev.freshet.compat.transactions.Committed;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Clients that know only the old protocol of transactions. */
@Tag("clients")
@SharedBroker
class OtherClientsTransactionTest {
  @ParameterizedTest
  @EnumSource(names = {"CONFLUENT_KAFKA", "JAVA_2_8", "JAVA_3_9"})
  void commitsAndAbortsRecordsWithOffsets(OtherClient client, BrokerProcess broker)
      throws Exception {
    Topic topic = broker.createTopic(2);
    String group = Names.unique("group");

    client.transact(broker, topic, group).assertSuccess();

    assertThat(Committed.values(broker, topic, 2)).containsExactly("1", "3", "1", "3");
    try (var consumer = broker.consumer(Map.of("group.id", group))) {
      assertThat(consumer.committed(Set.of(topic.partition(0))).get(topic.partition(0)).offset())
          .isEqualTo(3);
    }
  }
}
