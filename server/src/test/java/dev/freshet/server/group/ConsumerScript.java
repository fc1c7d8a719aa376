package dev.freshet.server.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.consumer.ConsumerGroupDescription;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.registry.GroupListing;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What tests of consumer groups share: model members, and a look at what they are using. */
abstract class ConsumerScript extends GroupScript {
  final List<ModelMember> members = new ArrayList<>();
  private int lastMember;

  /** A member that has yet to send anything. */
  ModelConsumer consumer() {
    var member = new ModelConsumer(this, "member-" + ++lastMember);
    members.add(member);
    return member;
  }

  ModelClassicConsumer classicConsumer(boolean cooperative) {
    var member = new ModelClassicConsumer(this, cooperative);
    members.add(member);
    return member;
  }

  /** Lets the members act in turn while time passes. */
  void run(long ms) {
    for (long left = ms; left > 0; left -= 100) {
      for (ModelMember member : members) {
        member.act(false);
        assertNoPartitionHasTwoOwners();
      }
      advance(100);
    }
  }

  /** Moves the clock. Members stop using their partitions before their session can have ended. */
  void advance(long ms) {
    for (ModelMember member : members) {
      if (!member.owned.isEmpty() && clock.monotonicMs() + ms - member.renewedAtMs >= SESSION_MS) {
        member.giveUp();
      }
    }
    clock.advance(ms);
  }

  ConsumerGroupDescription described() {
    return now(groups.describeConsumerGroup(GROUP));
  }

  GroupListing listing() {
    return now(groups.list()).groups().get(0);
  }

  void assertNoPartitionHasTwoOwners() {
    Set<PartitionId> seen = new HashSet<>();
    for (ModelMember member : members) {
      for (PartitionId partition : member.owned) {
        if (!seen.add(partition)) {
          throw new AssertionError(partition + " has two owners");
        }
      }
    }
  }

  void assertConverged() {
    Set<PartitionId> wanted = new HashSet<>();
    for (String topic : view.topicNames()) {
      if (members.stream().anyMatch(member -> member.wants(topic))) {
        for (int index = 0; index < view.topic(topic).partitionCount(); index++) {
          wanted.add(new PartitionId(topics.get(topic), index));
        }
      }
    }
    assertThat(members.stream().flatMap(member -> member.owned.stream()))
        .containsExactlyInAnyOrderElementsOf(wanted);
    for (ModelMember member : members) {
      assertThat(member.owned)
          .allMatch(partition -> member.wants(view.nameOf(partition.topicId())));
    }
    assertThat(listing().state()).isEqualTo("Stable");
  }
}
