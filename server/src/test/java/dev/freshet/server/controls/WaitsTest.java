package dev.freshet.server.controls;

import static dev.freshet.server.controls.Lab.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.server.controls.ControlException.Reason;
import dev.freshet.server.controls.StoredRecord.Status;
import dev.freshet.server.security.acl.Access;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class WaitsTest {
  @RegisterExtension static final Lab lab = new Lab();

  private final Controls controls = lab.controls();

  @ParameterizedTest
  @ValueSource(strings = {"RangeAssignor", "CooperativeStickyAssignor", "consumer"})
  void aGroupIsStableOnceEveryPartitionHasItsOwner(String kind) throws Exception {
    lab.createTopic("orders", 4);
    String[] settings =
        kind.equals("consumer")
            ? new String[] {"group.id=billing", "group.protocol=consumer"}
            : new String[] {
              "group.id=billing",
              "heartbeat.interval.ms=50",
              "partition.assignment.strategy=org.apache.kafka.clients.consumer." + kind
            };
    var first = lab.consumer(settings);
    first.subscribe(List.of("orders"));
    Lab.pollUntil(first, () -> first.assignment().size() == 4);
    var second = lab.consumer(settings);
    second.subscribe(List.of("orders"));

    var stable =
        CompletableFuture.supplyAsync(() -> controls.await().stable("billing", 2, PATIENCE));
    Lab.pollUntil(first, () -> second.poll(Duration.ofMillis(10)).isEmpty() && stable.isDone());

    assertThat(stable.get().members())
        .extracting(member -> member.assignment().get("orders").size())
        .containsExactly(2, 2);
  }

  @Test
  void aWaitForMembersSaysWhoIsThere() throws Exception {
    lab.createTopic("orders", 2);
    assertThatThrownBy(() -> controls.await().stable("billing", 1, Duration.ZERO))
        .hasMessageContaining("There is no group 'billing'.");
    lab.member("billing", "classic", "orders", "client.id=alone");

    assertThatThrownBy(() -> controls.await().stable("billing", 2, Duration.ofMillis(20)))
        .hasFieldOrPropertyWithValue("reason", Reason.TIMED_OUT)
        .hasMessageContainingAll(
            "Waited 20 ms",
            "to be stable with 2 members",
            "Stable with 1 member",
            "client id 'alone'",
            "orders=[0, 1]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void anExpiredMemberHasToJoinAgain(String protocol) throws Exception {
    lab.createTopic("orders", 1);
    var consumer = lab.member("billing", protocol, "orders");
    // Its poll would throw if it were expired while it asks for its offsets or collects a fetch.
    consumer.assignment().forEach(consumer::position);
    consumer.pause(consumer.assignment());
    lab.member("billing-static", protocol, "orders", "group.instance.id=one").close();
    controls.await().stable("billing", 1, PATIENCE);
    ActiveFault frozen =
        controls.inject(
            Fault.delay(Duration.ofHours(1))
                .api(protocol.equals("classic") ? "Heartbeat" : "ConsumerGroupHeartbeat"));
    controls.await().hits(frozen, 1, PATIENCE);

    assertThat(controls.expireMembers("billing")).isEqualTo(1);
    assertThat(controls.expireMembers("billing-static")).isEqualTo(1);

    assertThat(controls.describeGroup("billing").state()).isEqualTo("Empty");
    assertThat(controls.describeGroup("billing-static").state()).isEqualTo("Empty");
    frozen.remove();
    Lab.pollUntil(consumer, () -> controls.describeGroup("billing").isStable());
    assertThatThrownBy(() -> controls.expireMembers("nope"))
        .hasMessage("There is no group 'nope'.");
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void lagEndsWithTheCommit(String protocol) throws Exception {
    lab.createTopic("orders", 2);
    var consumer = lab.member("billing", protocol, "orders");
    Lab.send(lab.producer(), "orders", "a", "b");
    Lab.take(consumer, 2);

    assertThatThrownBy(() -> controls.await().noLag("billing", List.of(), Duration.ZERO))
        .hasMessageContaining(
            "orders-0 lags by 2: it ends at 2, and the group has committed nothing.")
        .hasMessageNotContaining("orders-1");
    consumer.commitSync();

    assertThat(controls.await().noLag("billing", List.of(), PATIENCE))
        .extracting(Position::committedOffset)
        .containsExactly(2L, 0L);
  }

  @Test
  void anOpenTransactionIsLagButMarkersAndAbortedRecordsAreNot() throws Exception {
    lab.createTopic("orders", 1);
    var producer = lab.transaction("tx");
    Lab.send(producer, "orders", "a");
    producer.commitTransaction();
    lab.commit("billing", "orders", 1);
    producer.beginTransaction();
    Lab.send(producer, "orders", "b");

    assertThatThrownBy(() -> controls.await().noLag("billing", List.of(), Duration.ZERO))
        .hasMessageContainingAll(
            "orders-0 lags by 1",
            "An open transaction of transactional id 'tx' holds orders-0 back from offset 2.");
    producer.abortTransaction();

    assertThat(controls.await().noLag("billing", List.of("orders"), PATIENCE))
        .extracting(Position::committedOffset)
        .containsExactly(1L);
  }

  @Test
  void aReadShowsCommittedRecordsOrAll() throws Exception {
    lab.createTopic("orders", 1);
    var producer = lab.transaction("tx");
    Lab.send(producer, "orders", "aborted");
    producer.abortTransaction();
    producer.beginTransaction();
    Lab.send(producer, "orders", "committed");
    producer.commitTransaction();
    producer.beginTransaction();
    Lab.send(producer, "orders", "open");
    Lab.send(lab.producer(), "orders", "behind");

    assertThat(lab.values("orders")).containsExactly("committed");
    assertThat(controls.read(RecordQuery.of("orders").includingUncommitted()).records())
        .extracting(StoredRecord::valueText, StoredRecord::status)
        .containsExactly(
            tuple("aborted", Status.ABORTED),
            tuple("committed", Status.COMMITTED),
            tuple("open", Status.OPEN),
            tuple("behind", Status.COMMITTED));
    assertThatThrownBy(() -> controls.await().records(RecordQuery.of("orders"), 3, Duration.ZERO))
        .hasMessageContainingAll(
            "3 committed records in topic 'orders'", "It has 1.", "transactional id 'tx'");

    producer.commitTransaction();
    assertThat(controls.await().records(RecordQuery.of("orders"), 3, PATIENCE).records())
        .hasSize(3);
  }

  @Test
  void aReadGivesWholeRecordsFromWithinCompressedBatches() throws Exception {
    lab.createTopic("orders", 2);
    var producer = lab.producer("compression.type=gzip", "linger.ms=60000");
    for (int number = 0; number < 10; number++) {
      var record =
          new ProducerRecord<>(
              "orders", number % 2, 1_700_000_000_000L + number, "k" + number, "é" + number);
      record.headers().add("trace", "t".getBytes(UTF_8)).add("trace", null);
      var unused = producer.send(record);
    }
    producer.flush();

    RecordPage page = controls.read(RecordQuery.of("orders").partition(1).from(2).limit(2));

    assertThat(page.truncated()).isTrue();
    assertThat(page.records())
        .extracting(
            StoredRecord::partition,
            StoredRecord::offset,
            StoredRecord::timestamp,
            StoredRecord::keyText,
            StoredRecord::valueText)
        .containsExactly(
            tuple(1, 2L, 1_700_000_000_005L, "k5", "é5"),
            tuple(1, 3L, 1_700_000_000_007L, "k7", "é7"));
    assertThat(page.records().get(0).headers())
        .extracting(StoredRecord.Header::name, StoredRecord.Header::valueText)
        .containsExactly(tuple("trace", "t"), tuple("trace", null));
    assertThat(controls.read(RecordQuery.of("orders").limit(10)).truncated()).isFalse();
    assertThatThrownBy(() -> controls.read(RecordQuery.of("orders").partition(2)))
        .hasMessage("There is no partition 'orders-2'.");
  }

  @Test
  void aWaitThatIsCutShortDoesNotClaimItsWholeTime() {
    Waits abandoned = lab.controls().awaitFor(Access.ALL, () -> false);

    assertThatThrownBy(() -> abandoned.stable("billing", 1, Duration.ofHours(1)))
        .hasMessageStartingWith("Was interrupted while waiting for group 'billing'")
        .hasMessageContaining("There is no group 'billing'.");
  }
}
