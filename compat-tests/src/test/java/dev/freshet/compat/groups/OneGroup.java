package dev.freshet.compat.groups;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.SharedBroker;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a new group on the shared broker. */
@SharedBroker
abstract class OneGroup {
  BrokerProcess broker;
  RawGroup group;

  @BeforeEach
  void findCoordinator(BrokerProcess shared) {
    broker = shared;
    group = new RawGroup(shared);
  }

  @AfterEach
  void disconnect() {
    group.close();
  }

  static void assertError(short code, Errors expected) {
    assertThat(Errors.forCode(code)).isEqualTo(expected);
  }
}
