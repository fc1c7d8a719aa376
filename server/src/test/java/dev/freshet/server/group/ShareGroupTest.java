package dev.freshet.server.group;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.share.ShareGroupDescription;
import dev.freshet.server.group.share.ShareHeartbeat;
import dev.freshet.server.sharestate.SharePartitionKey;
import dev.freshet.server.sharestate.StateCall;
import dev.freshet.server.sharestate.StateCall.Delete;
import dev.freshet.server.sharestate.StateCall.Initialize;
import dev.freshet.server.sharestate.StoredState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

final class ShareGroupTest extends GroupScript {
  /** What the share coordinator holds. */
  private final Map<SharePartitionKey, Initialize> states = new HashMap<>();

  private CompletableFuture<Errors> outcome = completedFuture(Errors.NONE);

  @Test
  void aPartitionIsAssignedOnlyOnceItsStateExists() {
    outcome = new CompletableFuture<>();
    var worker = new Worker("a", "orders").beat().beat();
    assertThat(worker.partitions).isEmpty();
    assertThat(worker.last.intervalMs()).isEqualTo(50);

    outcome.complete(Errors.NONE);

    assertThat(worker.beat().partitions).hasSize(4);
    assertThat(states.values()).hasSize(4).allMatch(state -> state.startOffset() == -1);
  }

  @Test
  void stateIsAskedForOnlyOnceTheGroupHasStoredThatItWillBe() {
    log.holdSyncs();
    var unused = shares().heartbeat(new Worker("a", "orders").request());
    assertThat(states).isEmpty();

    log.finishSync(Errors.NONE);

    assertThat(states).hasSize(4);
  }

  @Test
  void aFailedInitializationIsRepeatedAfterAPauseUnderALaterEpoch() {
    outcome = completedFuture(Errors.UNKNOWN_TOPIC_OR_PARTITION);
    var worker = new Worker("a", "orders").beat();
    int firstEpoch = stateEpoch();
    outcome = completedFuture(Errors.NONE);
    assertThat(worker.beat().beat().partitions).isEmpty();

    clock.advance(250);

    assertThat(worker.beat().beat().partitions).hasSize(4);
    assertThat(stateEpoch()).isGreaterThan(firstEpoch);
  }

  @Test
  void aSettledMemberCostsNoWritesAndKeepsItsPlaceAcrossARestartAndCompaction() {
    new Worker("gone", "orders").beat().leave();
    var worker = new Worker("a", "orders").beat().beat();
    Map<SharePartitionKey, Initialize> before = Map.copyOf(states);
    compact(false);
    restart();
    int records = log.records().size();

    worker.beat();

    assertThat(worker.last)
        .isEqualTo(new ShareHeartbeat.Result(Errors.NONE, null, worker.epoch, 1000, null));
    assertThat(workers()).containsExactly("a");
    assertThat(log.records()).hasSize(records);
    assertThat(states).isEqualTo(before);
  }

  @Test
  void aMemberThatMissesAnswersIsToldItsAssignmentAgain() {
    var first = new Worker("a", "orders").beat().beat();
    for (String id : List.of("b", "c")) {
      new Worker(id, "orders").beat();
      now(shares().heartbeat(first.request()));
    }

    assertThat(first.beat().partitions).hasSizeBetween(1, 2);
  }

  @Test
  void membersGetOnlyTheirOwnTopicsAndLoseThoseThatAreDeleted() {
    var both = new Worker("a", "orders", "payments").beat();
    var one = new Worker("b", "payments").beat();

    assertThat(one.beat().partitions)
        .hasSize(2)
        .allMatch(each -> each.topicId().equals(topics.get("payments")));
    assertThat(both.beat().partitions).hasSize(6).doesNotContainAnyElementsOf(one.partitions);

    deleteTopic("payments");
    assertThat(one.beat().partitions).isEmpty();
    createTopic("payments", 1);
    assertThat(one.beat().beat().partitions)
        .containsExactly(new PartitionId(topics.get("payments"), 0));
  }

  @Test
  void aSilentMemberIsRemovedAndItsPartitionsGoToTheRest() {
    var silent = new Worker("a", "orders").beat();
    var alive = new Worker("b", "orders").beat();
    clock.advance(SESSION_MS - 1);
    assertThat(alive.beat().partitions).hasSize(2);

    clock.advance(1);

    assertThat(alive.beat().partitions).hasSize(4);
    assertThat(now(shares().heartbeat(silent.request())).error())
        .isEqualTo(Errors.UNKNOWN_MEMBER_ID);
  }

  @Test
  void aMovedClockAgesTheSessionsOfSilentMembersOnly() {
    new Worker("silent", "orders").beat();
    new Worker("alive", "orders").beat();

    assertThat(now(groups.catchUp(4000, (group, id) -> id.equals("silent"))).nextDueMs())
        .isEqualTo(SESSION_MS - 4000);
    clock.advance(SESSION_MS - 4000);

    assertThat(workers()).containsExactly("alive");
  }

  @Test
  void aFullGroupTakesNoMoreMembers() {
    restartWith("group.share.max.size", 1);
    new Worker("a", "orders").beat();

    assertThat(now(shares().heartbeat(new Worker("b", "orders").request())).error())
        .isEqualTo(Errors.GROUP_MAX_SIZE_REACHED);
    new Worker("a", "orders").beat();
  }

  @Test
  void anEmptyGroupNeverExpires() {
    new Worker("a", "orders").beat().leave();

    clock.advance(TimeUnit.DAYS.toMillis(30));

    assertThat(now(shares().describe(GROUP)).state()).isEqualTo("Empty");
  }

  @Test
  void eachAlterationHasAStateEpochOfItsOwnAndMembersWaitForIt() {
    var start = Map.of(new PartitionId(topics.get("orders"), 0), 5L);
    now(shares().alterOffsets(GROUP, start));
    int firstEpoch = stateEpoch();
    outcome = new CompletableFuture<>();
    var altered = shares().alterOffsets(GROUP, start);
    var deleted = groups.delete(GROUP, () -> this::call);

    assertThat(stateEpoch()).isGreaterThan(firstEpoch);
    assertThat(now(shares().heartbeat(new Worker("a", "orders").request())).error())
        .isEqualTo(Errors.COORDINATOR_LOAD_IN_PROGRESS);

    outcome.complete(Errors.NONE);
    assertThat(now(altered).error()).isEqualTo(Errors.NONE);
    assertThat(now(deleted)).isEqualTo(Errors.NONE);
    assertThat(states).isEmpty();
  }

  @Test
  void aDeletionThatFailedCanBeRepeatedAfterARestartAndLeavesNothing() {
    new Worker("a", "orders").beat().leave();
    Map<SharePartitionKey, Initialize> before = Map.copyOf(states);
    outcome = completedFuture(Errors.COORDINATOR_NOT_AVAILABLE);
    assertThat(now(groups.delete(GROUP, () -> this::call)))
        .isEqualTo(Errors.COORDINATOR_NOT_AVAILABLE);
    states.putAll(before);
    outcome = completedFuture(Errors.NONE);
    restart();

    assertThat(now(groups.delete(GROUP, () -> this::call))).isEqualTo(Errors.NONE);

    assertThat(states).isEmpty();
    compact(false);
    assertThat(log.records()).isEmpty();
  }

  private ShareGroupCoordinator shares() {
    return new ShareGroupCoordinator(groups, this::call);
  }

  /** A call takes effect at once, whenever and however it is answered. */
  private CompletableFuture<StoredState> call(StateCall call) {
    if (call instanceof Initialize initialize) {
      states.put(call.key(), initialize);
    } else if (call instanceof Delete) {
      states.remove(call.key());
    }
    return outcome.thenApply(StoredState::failed);
  }

  private int stateEpoch() {
    return states.get(new SharePartitionKey(GROUP, topics.get("orders"), 0)).stateEpoch();
  }

  private List<String> workers() {
    return now(shares().describe(GROUP)).members().stream()
        .map(ShareGroupDescription.Member::id)
        .toList();
  }

  private final class Worker {
    private final String id;
    private final Set<String> topicNames;
    int epoch;
    Set<PartitionId> partitions = Set.of();
    ShareHeartbeat.Result last;

    Worker(String id, String... topicNames) {
      this.id = id;
      this.topicNames = Set.of(topicNames);
    }

    ShareHeartbeat request() {
      return new ShareHeartbeat(
          GROUP, id, epoch, null, "client", "/host", epoch == 0 ? topicNames : null);
    }

    Worker beat() {
      last = now(shares().heartbeat(request()));
      assertThat(last.error()).isEqualTo(Errors.NONE);
      epoch = last.epoch();
      partitions = last.assignment() == null ? partitions : last.assignment();
      return this;
    }

    void leave() {
      epoch = -1;
      beat();
    }
  }
}
