package dev.freshet.compat.sharegroups;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a new share group and a topic of two partitions, on the shared broker. */
@SharedBroker
abstract class OneShareGroup {
  BrokerProcess broker;
  RawShareGroup group;
  Topic topic;

  @BeforeEach
  void createTopicAndFindCoordinator(BrokerProcess shared) {
    broker = shared;
    topic = shared.createTopic(2);
    group = new RawShareGroup(shared);
  }

  @AfterEach
  void disconnect() {
    group.close();
  }

  static void assertError(short code, Errors expected) {
    assertThat(Errors.forCode(code)).isEqualTo(expected);
  }
}
