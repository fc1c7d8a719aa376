package dev.freshet.server.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.config.GroupTiming;
import dev.freshet.server.group.consumer.Heartbeat;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.registry.MemberClaim;
import dev.freshet.server.security.acl.Access;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the consumer protocol does over time and at scale. The wire is tested in compat-tests. */
final class ConsumerGroupTest extends ConsumerScript {
  @Test
  void aSilentMemberIsRemovedAfterItsSession() {
    var silent = consumer();
    var other = consumer();
    run(1000);
    members.remove(silent);

    run(SESSION_MS - 200);
    assertThat(other.owned).hasSize(2);
    run(400);
    assertThat(other.owned).hasSize(4);
    assertThat(silent.heartbeat().error()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMemberThatClingsToPartitionsIsRemovedAfterItsRebalanceTimeout(boolean reload) {
    var clinging = consumer();
    clinging.rebalanceMs = 3000;
    clinging.heartbeat();
    var other = consumer();
    other.heartbeat();
    clinging.heartbeat();
    if (reload) {
      restart();
      described();
    }

    clock.advance(2999);
    assertThat(clinging.heartbeat().error()).isEqualTo(Errors.NONE);
    assertThat(other.heartbeat().assignment()).isNull();
    clock.advance(1);
    assertThat(clinging.heartbeat().error()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    assertThat(other.heartbeat().assignment()).hasSize(4);
  }

  @Test
  void aStaticMembersPartitionsAreKeptForOneSession() {
    var away = consumer();
    away.instanceId = "away";
    var other = consumer();
    run(1000);
    away.leave();
    members.remove(away);

    run(SESSION_MS - 100);
    assertThat(other.owned).hasSize(2);
    run(300);
    assertThat(other.owned).hasSize(4);
  }

  @Test
  void aStalledBrokerExpiresNobody() {
    var member = consumer();
    run(500);

    eventLoop.stall();
    clock.advance(10L * SESSION_MS);
    eventLoop.resume();
    clock.advance(SESSION_MS / 2);

    assertThat(member.heartbeat().error()).isEqualTo(Errors.NONE);
  }

  @Test
  void onlyAHeartbeatWithNewsWaitsForTheDisk() {
    var member = consumer();
    run(500);
    log.holdSyncs();

    var joining =
        groups.heartbeat(
            new Heartbeat(
                GROUP,
                "new",
                0,
                null,
                null,
                "",
                "",
                1,
                Set.of("payments"),
                null,
                null,
                Set.of(),
                Access.ALL));
    assertThat(joining).isNotDone();
    log.finishSync(Errors.NONE);
    run(500);
    log.holdSyncs();
    var commit = commit(new MemberClaim(member.id, null, member.epoch), "orders", 1);

    assertThat(member.heartbeat().error()).isEqualTo(Errors.NONE);
    assertThat(commit).isNotDone();
  }

  @Test
  void heartbeatsAreQuickUntilTheGroupHasBeenSettledForAWhile() {
    var first = consumer();
    assertThat(first.heartbeat().intervalMs()).isEqualTo(50);
    run(3000);
    assertThat(first.heartbeat().intervalMs()).isEqualTo(1000);

    var second = consumer();
    second.heartbeat();
    clock.advance(5000);
    assertThat(second.heartbeat().intervalMs()).isEqualTo(50);
    run(500);
    assertThat(second.heartbeat().intervalMs()).isEqualTo(1000);
  }

  @Test
  void aShorterSessionAppliesFromTheNextHeartbeat() {
    var member = consumer();
    member.heartbeat();
    view = view.with(new GroupTiming(2000, 500, 0));
    member.heartbeat();

    clock.advance(2000);

    assertThat(described().state()).isEqualTo("Empty");
  }

  @Test
  void aSettledGroupWritesNothingEvenAcrossAReloadAndOtherTopics() {
    consumer().regex = "pay.*";
    consumer();
    run(1000);
    int written = log.records().size();

    restart();
    createTopic("unrelated");
    run(1000);

    assertConverged();
    assertThat(log.records()).hasSize(written);
  }

  @Test
  void thousandsOfJoinsCostAFewRecordsEach() {
    int size = 4000;
    createTopic("orders", 2 * size);
    for (int i = 0; i < size; i++) {
      consumer().heartbeat();
      clock.advance(1);
    }
    for (int round = 0; round < 8; round++) {
      members.forEach(member -> member.act(false));
      clock.advance(500);
    }

    assertThat(described().state()).isEqualTo("Stable");
    assertThat(members).allMatch(member -> member.owned.size() == 2);
    assertThat(log.records()).hasSizeLessThan(12 * size);
  }

  @Test
  void aCostlyRegexIsResolvedOverSeveralHeartbeatsAndAReloadRevokesNothing() {
    IntStream.range(0, 40).forEach(i -> createTopic("x".repeat(200) + i, 1));
    var member = consumer();
    member.regex = "y{1000}|x+\\d+";

    assertThat(member.heartbeat().assignment()).isEmpty();
    run(1000);
    assertConverged();
    int epoch = member.epoch;
    restart();
    run(1000);

    assertThat(member.epoch).isEqualTo(epoch);
    assertThat(member.owned).hasSize(44);
  }

  @Test
  void regexesAtAndPastTheLimitsAreAnswered() {
    for (String allowed :
        List.of("(".repeat(999) + ")".repeat(999), "a?".repeat(999), "(a?){0,180}")) {
      var member = consumer();
      member.regex = allowed;
      assertThat(member.heartbeat().error()).isEqualTo(Errors.NONE);
    }
    for (String refused : List.of("((a{1000}){1000}){1000}", "a".repeat(30_000), "(a)\\1")) {

      var member = consumer();
      member.regex = refused;
      assertThat(member.heartbeat().error()).isEqualTo(Errors.INVALID_REGULAR_EXPRESSION);
    }
  }

  @Test
  void aMemberTooLargeToStoreIsRefusedAndTheGroupCarriesOn() {
    consumer();
    run(500);
    log.maxBatchBytes = 1000;
    var large = new ModelConsumer(this, "large");
    large.topics = Set.of("t".repeat(2000));

    assertThat(large.heartbeat().message()).contains("max.message.bytes");
    run(500);
    assertConverged();
  }

  @Test
  void offsetsExpireOnceUnsubscribedOrCountedFromWhenTheGroupEmptied() {
    restartWith("offsets.retention.minutes", 1);
    restartWith("offsets.retention.check.interval.ms", 1000);
    var member = consumer();
    member.heartbeat();
    member.commit(new PartitionId(topics.get("orders"), 0));
    member.commit(new PartitionId(topics.get("payments"), 0));

    run(62_000);
    assertThat(offsets()).containsOnlyKeys("orders");
    member.leave();
    restart();
    clock.advance(58_000);
    assertThat(offsets()).containsOnlyKeys("orders");
    clock.advance(4000);
    assertThat(offsets()).isEmpty();
    assertThat(described().error()).isEqualTo(Errors.GROUP_ID_NOT_FOUND);
  }

  @ParameterizedTest
  @CsvSource({
    "bidirectional, true, classic",
    "UPGRADE, true, consumer",
    "downgrade, false, classic",
    "disabled, false, classic"
  })
  void thePolicySaysWhichWayALiveGroupMayGo(String policy, boolean upgrades, String finalType) {
    restartWith("group.consumer.migration.policy", policy);
    classicConsumer(true);
    run(1000);

    var modern = consumer();
    assertThat(modern.heartbeat().error())
        .isEqualTo(upgrades ? Errors.NONE : Errors.GROUP_ID_NOT_FOUND);
    run(2000);
    assertThat(modern.owned).hasSize(upgrades ? 2 : 0);
    modern.leave();
    members.remove(modern);
    run(2000);

    assertConverged();
    assertThat(listing().type()).isEqualTo(finalType);
  }

  @Test
  void aDowngradeIsFollowedByARebalanceEvenIfTheCoordinatorReloadsFirst() {
    var modern = consumer();
    var old = classicConsumer(true);
    run(2000);
    modern.leave();
    members.remove(modern);

    restart();
    run(2000);

    assertThat(listing().type()).isEqualTo("classic");
    assertThat(old.owned).hasSize(4);
  }

  @Test
  void aClassicMemberThatNeverRejoinsIsRemovedAfterItsRebalanceTimeout() {
    var modern = consumer();
    modern.heartbeat();
    var old = new Client();
    old.join().sync();
    modern.heartbeat();
    modern.revoke();
    modern.heartbeat();

    for (int ms = 0; ms < REBALANCE_MS; ms += 1000) {
      assertThat(old.heartbeat()).isEqualTo(Errors.REBALANCE_IN_PROGRESS);
      run(1000);
    }

    assertThat(old.heartbeat()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
  }
}
