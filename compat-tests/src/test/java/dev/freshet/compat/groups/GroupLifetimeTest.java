package dev.freshet.compat.groups;

import static org.apache.kafka.common.protocol.Errors.FENCED_INSTANCE_ID;
import static org.apache.kafka.common.protocol.Errors.GROUP_MAX_SIZE_REACHED;
import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Groups and offsets across restarts and past their retention, on a broker of their own. */
final class GroupLifetimeTest {
  @Test
  void groupsOffsetsAndDeletionsSurviveAKill() {
    try (var broker = BrokerProcess.create().set("offsets.topic.num.partitions", 3).start();
        var stable = new RawGroup(broker);
        var emptied = new RawGroup(broker);
        var deleted = new RawGroup(broker)) {
      Topic topic = broker.createTopic(1);
      RawMember leader = stable.newMember();
      RawMember fenced = stable.newMember().instance("instance");
      stable.settle(leader, fenced);
      RawMember returned = stable.newMember().instance("instance");
      returned.join();
      leader.commit(topic, 7);
      RawMember gone = emptied.settle(emptied.newMember());
      gone.commit(topic, 8);
      gone.leave(5);
      deleted.commit(topic, 9);
      deleted.delete(2);
      var members = stable.describe(6).members();

      broker.kill();
      broker.start();
      List.of(stable, emptied, deleted).forEach(RawGroup::connect);

      assertThat(stable.describe(6).members()).containsExactlyInAnyOrderElementsOf(members);
      assertThat(stable.committed(topic)).isEqualTo(7);
      assertThat(leader.heartbeat()).isEqualTo(NONE);
      assertThat(fenced.heartbeat()).isEqualTo(FENCED_INSTANCE_ID);
      assertThat(returned.sync().assignment()).isEqualTo(fenced.idBytes());
      assertThat(emptied.committed(topic)).isEqualTo(8);
      assertThat(emptied.newMember().join().generationId()).isEqualTo(3);
      assertThat(deleted.state()).isEqualTo("Dead");
      assertThat(deleted.committed(topic)).isEqualTo(-1);
    }
  }

  @Test
  void limitsAndShortRetentionsApply() {
    try (var broker = checkingOften().set("group.max.size", 1).start();
        var group = new RawGroup(broker)) {
      Topic read = broker.createTopic(1);
      Topic unread = broker.createTopic(1);
      group.commit(
          group.commitRequest(read, 1, 0).setRetentionTimeMs(Duration.ofHours(1).toMillis()), 4);
      RawMember member = group.settle(group.newMember().subscribedTo(read));
      JoinGroupResponseData refusal = group.call(group.newMember().joinRequest(), 9);
      assertThat(Errors.forCode(refusal.errorCode())).isEqualTo(GROUP_MAX_SIZE_REACHED);

      for (Topic topic : List.of(read, unread)) {
        var request =
            group
                .commitRequest(topic, 2, 0)
                .setMemberId(member.id)
                .setGenerationIdOrMemberEpoch(member.generation);
        assertThat(group.commit(request.setRetentionTimeMs(1), 4)).containsExactly(NONE);
      }
      Eventually.holds(() -> assertThat(group.committed(unread)).isEqualTo(-1));
      assertThat(group.committed(read)).isEqualTo(2);

      member.leave(5);
      group.awaitState("Dead");
      assertThat(group.committed(read)).isEqualTo(-1);
    }
  }

  /** The shortest retention is a minute. */
  @Test
  @Tag("heavy")
  void expiryCountsFromWhenTheGroupEmptied() {
    try (var broker = checkingOften().set("offsets.retention.minutes", 1).start();
        var group = new RawGroup(broker)) {
      Topic read = broker.createTopic(1);
      Topic unread = broker.createTopic(1);
      group.commit(read, 1);
      group.commit(unread, 1);
      RawMember member = group.settle(group.newMember().subscribedTo(read));
      Eventually.holds(() -> assertThat(group.committed(unread)).isEqualTo(-1));
      assertThat(group.committed(read)).isOne();

      Instant emptied = Instant.now();
      member.leave(5);
      group.awaitState("Dead");

      assertThat(Instant.now()).isAfter(emptied.plusSeconds(59));
      assertThat(group.committed(read)).isEqualTo(-1);
    }
  }

  @Test
  @Tag("heavy")
  @Differs("late-commit-expiry")
  void anOffsetSetOnAnEmptyGroupGetsTheWholeRetention() {
    try (var broker = checkingOften().set("offsets.retention.minutes", 1).start();
        var group = new RawGroup(broker)) {
      Topic early = broker.createTopic(1);
      Topic late = broker.createTopic(1);
      group.commit(early, 1);
      group.settle(group.newMember()).leave(5);
      group.commit(group.commitRequest(late, 1, 0).setRetentionTimeMs(30_000), 4);
      Eventually.holds(() -> assertThat(group.committed(late)).isEqualTo(-1));

      group.commit(late, 2);

      Eventually.holds(() -> assertThat(group.committed(early)).isEqualTo(-1));
      assertThat(group.committed(late)).isEqualTo(2);
    }
  }

  @Test
  void groupsStartAfreshWhenTheirTopicIsDeleted() throws Exception {
    try (var broker = BrokerProcess.create().set("offsets.topic.num.partitions", 1).start();
        var group = new RawGroup(broker);
        var admin = broker.admin()) {
      Topic topic = broker.createTopic(1);
      group.commit(topic, 1);

      admin.deleteTopics(List.of("__consumer_offsets")).all().get();
      Eventually.holds(() -> assertThat(group.fetch(9, topic, 0).errorCode()).isNotZero());
      group.connect();

      assertThat(group.committed(topic)).isEqualTo(-1);
      assertThat(group.commit(topic, 2)).isEqualTo(NONE);
    }
  }

  private static BrokerProcess checkingOften() {
    return BrokerProcess.create()
        .set("offsets.topic.num.partitions", 1)
        .set("offsets.retention.check.interval.ms", 500);
  }
}
