package dev.freshet.compat.transactions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteGroupsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Offsets that are committed within a transaction. */
@SharedBroker
class PendingOffsetsTest {
  private final BrokerProcess broker;
  private final Topic topic;
  private final GroupOffsets offsets;
  @AutoClose private final RawProducer old;
  @AutoClose private final RawProducer v2;
  @AutoClose private final RawClient client;

  PendingOffsetsTest(BrokerProcess broker) {
    this.broker = broker;
    topic = broker.createTopic(1);
    offsets = new GroupOffsets(topic);
    old = new RawProducer(broker, Protocol.OLD).start();
    v2 = new RawProducer(broker, Protocol.V2).start();
    client = broker.connect();
  }

  @ParameterizedTest
  @CsvSource({"7, true", "8, false", "9, true", "10, false"})
  void aStableFetchWaitsForTheTransaction(int version, boolean commit) {
    offsets.commit(client, 1);
    v2.sendOffset(offsets.group(), topic, 2);

    var unstable = offsets.fetch(client, version, true);
    assertThat(Errors.forCode(unstable.errorCode())).isEqualTo(Errors.UNSTABLE_OFFSET_COMMIT);
    assertThat(unstable.committedOffset()).isEqualTo(-1);
    assertThat(offsets.fetch(client, version, false).committedOffset()).isEqualTo(1);

    assertThat(v2.end(commit)).isEqualTo(Errors.NONE);
    assertThat(offsets.stable(client)).isEqualTo(commit ? 2 : 1);
  }

  @Test
  void aLaterPlainCommitWins() {
    old.sendOffset(offsets.group(), topic, 1);
    offsets.commit(client, 2);
    old.commit();

    assertThat(offsets.stable(client)).isEqualTo(2);
  }

  @Test
  void theLaterOfTwoTransactionsWinsThoughItEndsFirst() {
    old.sendOffset(offsets.group(), topic, 1);
    v2.sendOffset(offsets.group(), topic, 2);
    v2.commit();
    old.commit();

    assertThat(offsets.stable(client)).isEqualTo(2);
  }

  @Test
  void offsetsOutsideTheTransactionAreRefused() {
    old.send(topic, "so that it is open");
    var request = old.offsets(offsets.group(), topic, 1);

    assertThat(old.commitOffsets(3, request)).isEqualTo(Errors.INVALID_TXN_STATE);
    assertThat(old.commitOffsets(4, request)).isEqualTo(Errors.TRANSACTION_ABORTABLE);
    assertThat(offsets.stable(client)).isEqualTo(-1);
  }

  @Test
  void aMemberIsCheckedIfOneIsNamed() {
    var request =
        v2.offsets(offsets.group(), topic, 1).setMemberId("gone").setGenerationIdOrMemberEpoch(1);
    assertThat(v2.commitOffsets(5, request)).isEqualTo(Errors.ILLEGAL_GENERATION);
    assertThat(v2.commitOffsets(6, request)).isEqualTo(Errors.GROUP_ID_NOT_FOUND);

    try (var consumer =
        broker.consumer(Map.of("group.id", offsets.group(), "group.protocol", "classic"))) {
      consumer.subscribe(List.of(topic.name()));
      Eventually.holds(
          () -> {
            consumer.poll(Duration.ofMillis(50));
            assertThat(consumer.assignment()).isNotEmpty();
          });
      assertThat(v2.commitOffsets(5, request)).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
      request.setMemberId(consumer.groupMetadata().memberId()).setGenerationIdOrMemberEpoch(9);
      assertThat(v2.commitOffsets(5, request)).isEqualTo(Errors.ILLEGAL_GENERATION);
      assertThat(v2.commitOffsets(5, v2.offsets(offsets.group(), topic, 1))).isEqualTo(Errors.NONE);
      v2.commit();
    }
  }

  @Test
  void anUnknownTopicIsRefused() {
    var request =
        v2.offsets(offsets.group(), new Topic(Names.unique("none"), Uuid.randomUuid()), 1);

    assertThat(v2.commitOffsets(5, request)).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
    assertThat(v2.commitOffsets(6, request)).isEqualTo(Errors.UNKNOWN_TOPIC_ID);
  }

  @Test
  void pendingOffsetsGoWithTheirGroup() {
    v2.sendOffset(offsets.group(), topic, 1);
    var request = new DeleteGroupsRequestData().setGroupsNames(List.of(offsets.group()));
    assertThat(
            client
                .<DeleteGroupsResponseData>call(request, 2)
                .results()
                .find(offsets.group())
                .errorCode())
        .isZero();
    v2.commit();

    assertThat(offsets.stable(client)).isEqualTo(-1);
  }
}
