package dev.freshet.compat.metadata;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.SharedBroker;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test the shared broker and a connection of its own. */
@SharedBroker
abstract class OnSharedBroker {
  BrokerProcess broker;
  TopicCalls calls;

  @BeforeEach
  void connect(BrokerProcess shared) {
    broker = shared;
    calls = new TopicCalls(shared.connect());
  }

  @AfterEach
  void disconnect() {
    calls.close();
  }
}
