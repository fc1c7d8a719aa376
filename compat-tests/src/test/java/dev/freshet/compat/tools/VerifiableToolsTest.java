package dev.freshet.compat.tools;

import static dev.freshet.compat.tools.Tool.VERIFIABLE_CONSUMER;
import static dev.freshet.compat.tools.Tool.VERIFIABLE_PRODUCER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.SharedBroker;
import org.junit.jupiter.api.Test;

/** The producer reports from a shutdown hook, and so cannot share a JVM as in a transcript. */
@SharedBroker
class VerifiableToolsTest {
  @Test
  void theConsumerReadsAndCommitsWhatTheProducerHadAcknowledged(BrokerProcess broker) {
    String three = "--max-messages 3 --topic " + broker.createTopic(1).name();

    assertThat(VERIFIABLE_PRODUCER.run(broker, three).lines())
        .anySatisfy(line -> assertThat(line).contains("tool_data", "\"sent\":3,\"acked\":3"));

    assertThat(VERIFIABLE_CONSUMER.run(broker, three + " --group-id " + Names.unique("g")).lines())
        .anySatisfy(line -> assertThat(line).contains("records_consumed", "\"maxOffset\":2"))
        .anySatisfy(line -> assertThat(line).contains("\"offset\":3}],\"success\":true"));
  }
}
