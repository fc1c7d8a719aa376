package dev.freshet.server.network;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.runtime.ManualClock;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

final class ReferralsTest {
  private static final int THIS_NODE = 1;
  private static final MetadataRequestData FOR_ONE_TOPIC =
      new MetadataRequestData().setTopics(List.of(new MetadataRequestTopic().setName("orders")));

  private final ManualClock clock = new ManualClock();
  private final List<String> log = new ArrayList<>();
  private final Referrals referrals = new Referrals(THIS_NODE, clock, log::add);

  @Test
  void clientsThatKeepAskingAreReportedOnce() {
    keepAsking(connect(1), FOR_ONE_TOPIC, metadata("kafka", THIS_NODE));
    keepAsking(connect(2), FOR_ONE_TOPIC, metadata("kafka", THIS_NODE));

    assertThat(log)
        .singleElement()
        .asString()
        .contains("10.0.0.1", "kafka:9092", "OUTSIDE in advertised.listeners")
        .doesNotContain("\n");
  }

  @Test
  void soIsAConsumerThatKeepsAskingForItsCoordinator() {
    var found = new FindCoordinatorResponseData().setNodeId(THIS_NODE).setHost("kafka").setPort(1);

    keepAsking(connect(1), new FindCoordinatorRequestData(), found);

    assertThat(log).singleElement().asString().contains("kafka:1");
  }

  @Test
  void aHostThatGetsThroughIsNotReportedNorWatchedAnyLonger() {
    Referrals.Watch second = connect(1);
    ask(second, new ProduceRequestData(), new ProduceResponseData());

    keepAsking(connect(1), FOR_ONE_TOPIC, metadata("kafka", THIS_NODE));

    assertThat(second.isOver()).isTrue();
    assertThat(log).isEmpty();
    keepAsking(connect(2), FOR_ONE_TOPIC, metadata("kafka", THIS_NODE));
    assertThat(log).hasSize(1);
  }

  @Test
  void healthChecksThatConnectEachTimeAreNotReported() {
    for (int check = 0; check < 100; check++) {
      Referrals.Watch connection = connect(1);
      for (int i = 0; i < 10; i++) {
        ask(connection, FOR_ONE_TOPIC, metadata("kafka", THIS_NODE));
      }
      clock.advance(1_000);
    }

    assertThat(log).isEmpty();
  }

  @Test
  void monitorsAreNotReported() {
    var answer = metadata("kafka", THIS_NODE);

    keepAsking(connect(1), new MetadataRequestData().setTopics(null), answer);
    keepAsking(connect(1), new MetadataRequestData(), answer);
    keepAsking(connect(1), FOR_ONE_TOPIC.duplicate().setAllowAutoTopicCreation(false), answer);

    assertThat(log).isEmpty();
  }

  @Test
  void anIdleProducerIsNotReported() {
    Referrals.Watch connection = connect(1);
    for (int refresh = 0; refresh < 100; refresh++) {
      ask(connection, FOR_ONE_TOPIC, metadata("kafka", THIS_NODE));
      clock.advance(30_000);
    }

    assertThat(log).isEmpty();
  }

  @Test
  void aClientThatMayHaveGoneOnToAnotherBrokerIsNotReported() {
    keepAsking(connect(1), FOR_ONE_TOPIC, metadata("kafka", THIS_NODE, 2));
    keepAsking(
        connect(1),
        new FindCoordinatorRequestData(),
        new FindCoordinatorResponseData().setNodeId(2).setHost("other"));

    assertThat(log).isEmpty();
  }

  @Test
  void aClientThatWaitsForItsTopicIsNotReported() {
    var answer = metadata("kafka");
    answer.topics().find("orders").setErrorCode(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());

    keepAsking(connect(1), FOR_ONE_TOPIC, answer);

    assertThat(log).isEmpty();
  }

  @Test
  void anAddressAtWhichTheClientIsConnectedIsNotReported() {
    keepAsking(connect(1), FOR_ONE_TOPIC, metadata("10.0.0.100", THIS_NODE));

    assertThat(log).isEmpty();
  }

  private Referrals.Watch connect(int host) {
    return referrals.watch(
        "OUTSIDE",
        new InetSocketAddress("10.0.0." + host, 50_000),
        new InetSocketAddress("10.0.0." + 100, 9092));
  }

  private void keepAsking(Referrals.Watch connection, ApiMessage request, ApiMessage answer) {
    for (int second = 0; second < 20; second++) {
      ask(connection, request, answer);
      clock.advance(1_000);
    }
  }

  private static void ask(Referrals.Watch connection, ApiMessage request, ApiMessage answer) {
    connection.saw("forged\nline", request, completedFuture(answer), Runnable::run);
  }

  private static MetadataResponseData metadata(String advertised, int... leaders) {
    var answer = new MetadataResponseData();
    answer
        .brokers()
        .add(new MetadataResponseBroker().setNodeId(THIS_NODE).setHost(advertised).setPort(9092));
    var topic = new MetadataResponseTopic().setName("orders");
    for (int leader : leaders) {
      topic.partitions().add(new MetadataResponsePartition().setLeaderId(leader));
    }
    answer.topics().add(topic);
    return answer;
  }
}
