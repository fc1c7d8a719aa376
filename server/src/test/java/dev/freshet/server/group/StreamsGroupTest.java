package dev.freshet.server.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.record.StreamsMember.Endpoint;
import dev.freshet.server.group.record.TaskId;
import dev.freshet.server.group.record.Tasks;
import dev.freshet.server.group.record.Topology;
import dev.freshet.server.group.streams.Status;
import dev.freshet.server.group.streams.Status.Code;
import dev.freshet.server.group.streams.StreamsAnswer.Orders;
import dev.freshet.server.group.streams.Whereabouts;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

/** How tasks reach the members of a streams group, and what else those are told. */
class StreamsGroupTest extends StreamsScript {
  @Test
  void aThreadThatMovesToAnotherProcessLeavesItWithOneCopyOfEachTask() {
    configure("streams.num.standby.replicas", 1);
    StreamThread first = thread("a");
    StreamThread second = thread("b");
    settle();

    second.processId = "a";
    second.heartbeat();
    second.obey();
    first.heartbeat();
    first.obey();
    settle();

    assertThat(threads).allMatch(thread -> thread.running.standby().isEmpty());
    assertThat(threads).allMatch(thread -> thread.running.active().size() == 2);
    assertThat(described().state()).isEqualTo("Stable");
  }

  @Test
  void aTaskMovesOnlyOnceItsOwnerReportsItGone() {
    StreamThread first = thread("a");
    assertThat(first.heartbeat().tasks().active()).isEqualTo(tasks(0, 1, 2, 3));
    StreamThread second = thread("b");
    assertThat(second.heartbeat().tasks()).isEqualTo(Tasks.NONE);

    assertThat(first.heartbeat().tasks().active()).isEqualTo(tasks(0, 1));
    assertThat(second.heartbeat().tasks()).isNull();
    assertThat(described().state()).isEqualTo("Reconciling");

    first.obey();
    first.heartbeat();
    assertThat(second.heartbeat().tasks().active()).isEqualTo(tasks(2, 3));
    assertThat(described().state()).isEqualTo("Stable");
  }

  @Test
  void aTaskChangesItsRoleWithoutLeavingItsMember() {
    configure("streams.num.standby.replicas", 1);
    StreamThread first = thread("a");
    assertThat(first.heartbeat().tasks().standby()).as("with one process").isEmpty();
    StreamThread second = thread("b");
    assertThat(second.heartbeat().tasks()).isEqualTo(new Tasks(tasks(), tasks(0, 1)));
    assertThat(first.heartbeat().tasks()).isEqualTo(new Tasks(tasks(0, 1), tasks(2, 3)));
    settle();

    first.leave(-1);

    assertThat(second.heartbeat().tasks()).isEqualTo(new Tasks(tasks(0, 1, 2, 3), tasks()));
  }

  @Test
  void standbysFollowAChangeOfTheGroupsConfig() {
    StreamThread first = thread("a");
    thread("b");
    settle();
    assertThat(first.running).isEqualTo(new Tasks(tasks(0, 1), tasks()));

    configure("streams.num.standby.replicas", 2);
    settle();

    assertThat(first.running).isEqualTo(new Tasks(tasks(0, 1), tasks(2, 3)));
  }

  @Test
  void aProcessThatReturnsGetsTheTasksWhoseStateItHas() {
    thread("a").heartbeat();
    StreamThread returning = thread("b");
    returning.offsets =
        Map.of(new TaskId("0", 0), 5L, new TaskId("0", 3), 9L, new TaskId("9", 0), 1L);

    settle();

    assertThat(returning.running.active()).isEqualTo(tasks(0, 3));
    assertThat(described().members().get(1).offsets()).containsOnlyKeys(tasks(0, 3));
  }

  @Test
  void anEmptyGroupWaitsForMoreMembersAndThenAssignsOnce() {
    configure("streams.initial.rebalance.delay.ms", 1500);
    StreamThread first = thread("a");
    assertThat(codes(first.heartbeat())).containsExactly(Code.ASSIGNMENT_DELAYED);
    clock.advance(1200);
    StreamThread second = thread("b");
    assertThat(second.heartbeat().intervalMs()).isEqualTo(300);
    assertThat(described().state()).isEqualTo("Assigning");

    clock.advance(300);

    assertThat(first.heartbeat().tasks().active()).hasSize(2);
    assertThat(second.heartbeat().tasks().active()).hasSize(2);
  }

  @Test
  void membersAreHurriedOnlyAroundAChange() {
    StreamThread only = thread("a");
    assertThat(only.heartbeat().intervalMs()).isEqualTo(50);
    clock.advance(3000);
    assertThat(only.heartbeat().intervalMs()).isEqualTo(1000);
  }

  @Test
  void aLostSourceTopicTakesAllTasksAwayWithoutHurry() {
    StreamThread only = thread("a");
    settle();

    deleteTopic("orders");
    Orders orders = only.heartbeat();

    assertThat(codes(orders)).containsExactly(Code.MISSING_SOURCE_TOPICS);
    assertThat(orders.tasks()).isEqualTo(Tasks.NONE);
    assertThat(orders.intervalMs()).as("half of the client's patience").isEqualTo(1000);
    assertThat(described().state()).isEqualTo("NotReady");
  }

  @Test
  void tasksFollowTheGrowthOfTheirTopics() {
    StreamThread only = thread("a");
    settle();

    setPartitionCount("orders", 6);
    assertThat(codes(only.heartbeat())).containsExactly(Code.INCORRECTLY_PARTITIONED_TOPICS);
    setPartitionCount(CHANGELOG, 6);
    settle();

    assertThat(only.running.active()).hasSize(6);
  }

  @Test
  void aLostAnswerIsGivenAgain() {
    StreamThread first = thread("a");
    StreamThread second = thread("b");
    settle();
    first.leave(-1);

    second.heartbeatInVain();

    assertThat(second.heartbeat().tasks().active()).hasSize(4);
  }

  @Test
  void aStandbyWhosePromotionWasMissedIsStillWaitedFor() {
    configure("streams.num.standby.replicas", 1);
    StreamThread leaving = thread("a");
    StreamThread unaware = thread("b");
    settle();
    leaving.leave(-1);
    unaware.heartbeatInVain();
    StreamThread sibling = thread("b");
    sibling.heartbeat();
    thread("b").heartbeat();
    thread("b").heartbeat();
    unaware.running = new Tasks(tasks(), tasks(0, 1, 2, 3));

    unaware.heartbeat();

    assertThat(sibling.heartbeat().tasks()).isNull();
    settle();
    assertThat(sibling.running.active()).hasSize(1);
  }

  @Test
  void aSilentMemberIsRemovedAndSoIsOneThatKeepsItsTasks() {
    StreamThread silent = thread("a");
    settle();
    clock.advance(SESSION_MS);
    assertThat(silent.refusal()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);

    StreamThread stubborn = thread("b");
    stubborn.heartbeat();
    StreamThread waiting = thread("c");
    for (int ms = 0; ms < REBALANCE_MS; ms += 1000) {
      waiting.heartbeat();
      stubborn.heartbeat();
      clock.advance(1000);
    }
    assertThat(stubborn.refusal()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    assertThat(waiting.heartbeat().tasks().active()).hasSize(4);
  }

  @Test
  void skippedTimeEndsOnlyTheSessionsOfSilentMembers() {
    StreamThread silent = thread("a");
    StreamThread alive = thread("b");
    settle();

    assertThat(now(groups.catchUp(SESSION_MS - 1, (group, id) -> id.equals(silent.id))).nextDueMs())
        .isEqualTo(1);
    now(groups.catchUp(1, (group, id) -> id.equals(silent.id)));

    assertThat(silent.refusal()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    assertThat(alive.heartbeat().tasks().active()).hasSize(4);
  }

  @Test
  void aStaticMembersTasksWaitForItsNextInstance() {
    StreamThread old = thread("a");
    old.instanceId = "one";
    StreamThread other = thread("b");
    settle();
    int epoch = described().epoch();
    StreamThread next = thread("a");
    next.instanceId = "one";
    assertThat(next.refusal()).isEqualTo(Errors.UNRELEASED_INSTANCE_ID);

    old.leave(-2);

    assertThat(other.heartbeat().tasks()).isNull();
    assertThat(next.heartbeat().tasks().active()).isEqualTo(tasks(0, 1));
    assertThat(described().epoch()).isEqualTo(epoch);
    old.epoch = epoch;
    assertThat(old.refusal()).isEqualTo(Errors.FENCED_INSTANCE_ID);
  }

  @Test
  void aFullGroupTurnsNewcomersAway() {
    restartWith("group.streams.max.size", 1);
    StreamThread first = thread("a");
    first.heartbeat();

    assertThat(thread("b").refusal()).isEqualTo(Errors.GROUP_MAX_SIZE_REACHED);
    first.giveUp();
    assertThat(first.refusal()).isEqualTo(Errors.NONE);
  }

  @Test
  void aShutdownReachesEveryMemberUntilAllHaveLeft() {
    StreamThread failing = thread("a");
    StreamThread other = thread("b");
    settle();

    failing.shutdown = true;
    failing.leave(-1);
    assertThat(codes(other.heartbeat())).containsExactly(Code.SHUTDOWN_APPLICATION);
    other.leave(-1);

    assertThat(codes(thread("a").heartbeat())).isEmpty();
  }

  @Test
  void endpointsAreSentWhenTheyChangeAndByANewCoordinator() {
    StreamThread first = thread("a");
    first.endpoint = new Endpoint("a.example", 80);
    StreamThread second = thread("b");
    second.endpoint = new Endpoint("b.example", 80);
    settle();
    assertThat(first.heartbeat().directory()).isNull();

    restart();
    assertThat(first.heartbeat().directory())
        .containsExactly(
            new Whereabouts(first.endpoint, Map.of("orders", List.of(0, 1)), Map.of()),
            new Whereabouts(second.endpoint, Map.of("orders", List.of(2, 3)), Map.of()));

    second.leave(-1);
    assertThat(first.heartbeat().directory())
        .containsExactly(
            new Whereabouts(first.endpoint, Map.of("orders", List.of(0, 1, 2, 3)), Map.of()));
  }

  @Test
  void aMemberIsToldOfTagsThatItLacksAndOfANewerTopology() {
    configure("streams.rack.aware.assignment.tags", "zone,rack");
    topology = new Topology(1, topology.subtopologies());
    StreamThread current = thread("a");
    current.tags = Map.of("zone", "z", "rack", "r");
    assertThat(codes(current.heartbeat())).isEmpty();

    topology = new Topology(0, topology.subtopologies());

    assertThat(codes(thread("b").heartbeat()))
        .containsExactly(Code.STALE_TOPOLOGY, Code.MISSING_CLIENT_TAGS);
  }

  @Test
  void aTopologyTooLargeToStoreLeavesNoGroup() {
    log.maxBatchBytes = 150;
    restart();

    assertThat(thread("a").refusal()).isEqualTo(Errors.UNKNOWN_SERVER_ERROR);
    assertThat(described().error()).isEqualTo(Errors.GROUP_ID_NOT_FOUND);
  }

  private static List<Code> codes(Orders orders) {
    return orders.statuses().stream().map(Status::code).toList();
  }
}
