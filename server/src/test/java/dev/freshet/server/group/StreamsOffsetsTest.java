package dev.freshet.server.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.offsets.CommitRequest;
import dev.freshet.server.group.offsets.PartitionName;
import dev.freshet.server.group.registry.GroupListing;
import dev.freshet.server.group.registry.MemberClaim;
import dev.freshet.server.partition.Producer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

/** The offsets of a streams group, which outlast its members and its protocol. */
class StreamsOffsetsTest extends StreamsScript {
  private static final long RETENTION_MS = Duration.ofDays(7).toMillis();

  @Test
  void anEarlierEpochMayCommitOnlyForTasksHeldSinceThen() {
    StreamThread first = thread("a");
    StreamThread second = thread("b");
    settle();
    int earlier = first.epoch;
    second.leave(-1);
    settle();
    restart();

    assertThat(first.commit(earlier, 0)).isEqualTo(Errors.NONE);
    assertThat(first.commit(earlier, 3)).isEqualTo(Errors.STALE_MEMBER_EPOCH);
    assertThat(first.commit(first.epoch, 3)).isEqualTo(Errors.NONE);
    assertThat(first.commit(first.epoch + 1, 3)).isEqualTo(Errors.STALE_MEMBER_EPOCH);
    assertThat(second.commit(earlier, 3)).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    assertThat(now(commit(OUTSIDER, "orders", 1)).error()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
  }

  @Test
  void aTransactionIsFencedLikeItsMember() {
    StreamThread only = thread("a");
    settle();

    assertThat(commitInTransaction(new MemberClaim(only.id, null, only.epoch)))
        .isEqualTo(Errors.NONE);
    assertThat(commitInTransaction(new MemberClaim(only.id, null, only.epoch - 1)))
        .isEqualTo(Errors.STALE_MEMBER_EPOCH);
    assertThat(commitInTransaction(new MemberClaim("zombie", null, only.epoch)))
        .isEqualTo(Errors.UNKNOWN_MEMBER_ID);
  }

  @Test
  void aMemberFetchesWithItsCurrentEpoch() {
    StreamThread only = thread("a");
    settle();

    assertThat(
            now(groups.fetchOffsets(GROUP, new MemberClaim(only.id, null, only.epoch), null))
                .error())
        .isEqualTo(Errors.NONE);
    assertThat(now(groups.fetchOffsets(GROUP, new MemberClaim(only.id, null, 1), null)).error())
        .isEqualTo(Errors.STALE_MEMBER_EPOCH);
  }

  @Test
  void offsetsInUseCannotBeDeletedAndExpireOnceTheGroupHasLongBeenEmpty() {
    StreamThread only = thread("a");
    settle();
    only.commit(only.epoch, 0);
    assertThat(now(groups.deleteOffsets(GROUP, Set.of(new PartitionName("orders", 0)))).error())
        .isEqualTo(Errors.NONE);
    assertThat(now(groups.delete(GROUP, () -> null))).isEqualTo(Errors.NON_EMPTY_GROUP);
    only.leave(-1);
    restart();

    clock.advance(RETENTION_MS - 1);
    now(groups.catchUp(0, (group, member) -> false));
    assertThat(offsets()).containsEntry("orders", 7L);

    clock.advance(1);
    now(groups.catchUp(0, (group, member) -> false));
    assertThat(described().error()).isEqualTo(Errors.GROUP_ID_NOT_FOUND);
    compact(false);
    assertThat(log.records()).isEmpty();
  }

  @Test
  void anEmptyGroupChangesItsProtocolAndKeepsItsOffsets() {
    Client classic = stableGroup(new Client()).get(0);
    classic.commit("orders", 5);
    StreamThread thread = thread("a");
    assertThat(thread.refusal()).isEqualTo(Errors.GROUP_ID_NOT_FOUND);
    classic.leave();

    thread.heartbeat();
    assertTypeAfterCompaction("streams");
    assertThat(now(new Client().join().joined).error())
        .isEqualTo(Errors.INCONSISTENT_GROUP_PROTOCOL);
    thread.leave(-1);

    stableGroup(new Client()).get(0).leave();
    assertTypeAfterCompaction("classic");

    thread("a").heartbeat();
    assertTypeAfterCompaction("streams");
  }

  @Test
  void aClassicJoinThatIsRefusedLeavesAnEmptyGroupAsItIs() {
    StreamThread thread = thread("a");
    thread.heartbeat();
    thread.leave(-1);
    var client = new Client();
    client.sessionMs = 1;

    assertThat(now(client.join().joined).error()).isEqualTo(Errors.INVALID_SESSION_TIMEOUT);

    assertThat(described().state()).isEqualTo("Empty");
  }

  private void assertTypeAfterCompaction(String type) {
    compact(true);
    restart();
    assertThat(now(groups.list()).groups()).extracting(GroupListing::type).containsExactly(type);
    assertThat(offsets()).containsEntry("orders", 5L);
  }

  private Errors commitInTransaction(MemberClaim claim) {
    var request = new CommitRequest(GROUP, claim, -1, List.of(entry("orders", 0, 1, "")));
    return now(groups.commitOffsets(
            request,
            new Producer(1, (short) 0),
            () -> CompletableFuture.completedFuture(Errors.NONE)))
        .error();
  }
}
