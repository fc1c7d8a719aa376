package dev.freshet.server.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.server.group.consumer.ConsumerGroupDescription;
import dev.freshet.server.group.record.PartitionId;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Members join, leave, crash, miss answers and change their minds, topics come, grow and go, and
 * the coordinator loses writes and reloads. {@code -Dseeds} sets how many histories are tried.
 */
final class ConsumerSimulationTest extends ConsumerScript {
  private static final List<String> NAMES = List.of("orders", "payments", "log-a", "log-b");

  private Random random;
  private boolean mixed;
  private boolean plantBug;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 60));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noPartitionHasTwoOwnersAndTheGroupConverges(int seed) {
    simulate(seed);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void norWhileTheGroupMigratesBackAndForth(int seed) {
    mixed = true;
    simulate(seed);
  }

  @Test
  void aMemberThatReportsPartitionsGoneTooEarlyIsCaught() {
    plantBug = true;
    assertThatThrownBy(() -> IntStream.range(0, 5).forEach(this::simulate))
        .hasMessageContaining("two owners");
  }

  private void simulate(int seed) {
    random = new Random(seed);
    for (int step = 0; step < 2500; step++) {
      if (members.isEmpty()) {
        addMember();
      } else if (random.nextInt(16) == 0) {
        disturb(pick(members));
      } else if (random.nextInt(8) == 0) {
        advance(random.nextInt(800));
      } else {
        pick(members).act(random.nextInt(10) == 0);
      }
      assertNoPartitionHasTwoOwners();
    }

    log.failNextAppend(Errors.NONE);
    addMember();
    run(3 * SESSION_MS);
    assertConverged();
    members.clear();
    clock.advance(3 * SESSION_MS);
    assertThat(listing().state()).isEqualTo("Empty");
    assertThat(now(groups.delete(GROUP, () -> null))).isEqualTo(Errors.NONE);
    compact(false);
    assertThat(log.records()).isEmpty();
  }

  private void disturb(ModelMember member) {
    switch (random.nextInt(12)) {
      case 0, 1, 2 -> addMember();
      case 3, 4 -> {
        member.leave();
        members.remove(member);
      }
      case 5 -> members.remove(member);
      case 6 -> member.subscribe(someTopics());
      case 7 -> changeTopic(pick(NAMES));
      case 8 -> log.failNextAppend(Errors.KAFKA_STORAGE_ERROR);
      case 9 -> reload();
      default -> commitAll(member);
    }
  }

  private void addMember() {
    if (members.size() >= 6) {
      return;
    }
    if (mixed && random.nextInt(3) > 0) {
      classicConsumer(random.nextBoolean()).topics = someTopics();
      return;
    }
    String instanceId = "instance-" + random.nextInt(8);
    boolean taken =
        members.stream()
            .anyMatch(
                each -> each instanceof ModelConsumer other && instanceId.equals(other.instanceId));
    ModelConsumer member = consumer();
    member.topics = someTopics();
    member.instanceId = taken || random.nextBoolean() ? null : instanceId;
    member.regex = random.nextInt(4) == 0 ? "log-.*" : "";
    member.assignor = random.nextInt(5) == 0 ? "range" : null;
    member.reportsEarly = plantBug;
  }

  /** A name is not used again where classic members would take the new topic for the old. */
  private void changeTopic(String name) {
    if (view.topic(name) == null) {
      createTopic(name, 1 + random.nextInt(6));
    } else if (!mixed && random.nextBoolean()) {
      deleteTopic(name);
    } else {
      setPartitionCount(name, view.topic(name).partitionCount() + 1);
    }
    members.forEach(ModelMember::onTopicsChanged);
  }

  /** A consumer group is all in the log, so it comes back exactly as it was. */
  private void reload() {
    ConsumerGroupDescription before = described();
    if (random.nextBoolean()) {
      compact(random.nextBoolean());
    }
    restart();
    ConsumerGroupDescription after = described();
    assertThat(summary(after)).isEqualTo(summary(before));
  }

  private static List<Object> summary(ConsumerGroupDescription group) {
    Set<Object> members = new HashSet<>();
    group
        .members()
        .forEach(
            member ->
                members.add(
                    List.of(
                        member.id(),
                        member.holdings(),
                        member.target(),
                        member.metadata().topicNames())));
    return List.of(group.error(), group.state(), group.epoch(), group.targetEpoch(), members);
  }

  /** Whatever answers a member has missed, it may commit for the partitions that it is using. */
  private void commitAll(ModelMember member) {
    for (PartitionId partition : member.owned) {
      if (member instanceof ModelConsumer consumer && view.nameOf(partition.topicId()) != null) {
        assertThat(consumer.commit(partition)).isIn(Errors.NONE, Errors.NOT_COORDINATOR);
      }
    }
  }

  private Set<String> someTopics() {
    return Set.copyOf(List.of("orders", pick(NAMES), pick(NAMES)).subList(random.nextInt(2), 3));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
