package dev.freshet.server.group;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.offsets.CommitRequest;
import dev.freshet.server.group.record.TaskId;
import dev.freshet.server.partition.Producer;
import dev.freshet.server.partition.TransactionEnd;
import dev.freshet.storage.batch.Marker;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the clients that are there can still do when another has filled the memory for groups. */
class FullMemoryTest extends StreamsScript {
  private static final String FLOOD = "flood";

  @BeforeEach
  void shrinkMemory() {
    heapBytes = 200_000;
    restart();
  }

  @Test
  void aTransactionCommitsForThePartitionsThatHaveOffsets() {
    var producer = new Producer(1, (short) 0);
    now(commit(OUTSIDER, "orders", 1));
    flood();

    assertThat(commitInTransaction("payments", producer)).isEqualTo(Errors.POLICY_VIOLATION);
    assertThat(commitInTransaction("orders", producer)).isEqualTo(Errors.NONE);
    now(groups.endTransaction(0, new TransactionEnd(producer, new Marker(true, 0), false)));

    assertThat(offsets()).isEqualTo(Map.of("orders", 2L));
  }

  @Test
  void threadsTakeOverNewTasksAndThoseOfOneThatLeft() {
    StreamThread first = thread("a");
    StreamThread second = thread("b");
    settle();
    flood();

    configure("streams.num.standby.replicas", 1);
    settle();
    assertThat(first.running.standby()).hasSize(2);
    second.leave(-1);
    flood();
    settle();

    assertThat(first.running.active()).hasSize(4);
    assertThat(thread("c").refusal()).isEqualTo(Errors.POLICY_VIOLATION);
  }

  @Test
  void aClassicMemberRebalancesWithMoreToSay() {
    Client client = stableGroup(new Client()).get(0);
    flood();

    client.metadata = Arrays.copyOf(client.metadata, 100);
    stableGroup(client);

    assertThat(now(client.joined).error()).isEqualTo(Errors.NONE);
    assertThat(client.generation).isEqualTo(2);
  }

  @Test
  void aStaticMemberThatCannotBeStoredIsToldWhy() {
    stableGroup(new Client().instance("one"));
    heapBytes = 0;
    restart();
    Client next = new Client().instance("one");
    next.clientId = "a longer client id";
    next.metadata = Arrays.copyOf(next.metadata, next.metadata.length - 4);

    assertThat(now(next.join().joined).error()).isEqualTo(Errors.POLICY_VIOLATION);
  }

  @Test
  void withNoMemoryAtAllMembersCommitLeaveAndExpireAndTheGroupIsDeleted() {
    StreamThread first = thread("a");
    thread("b");
    settle();
    first.commit(first.epoch, 0);
    heapBytes = 0;
    restart();

    assertThat(first.commit(first.epoch, 0)).isEqualTo(Errors.NONE);
    first.leave(-1);
    assertThat(described().members()).hasSize(1);
    clock.advance(SESSION_MS);

    assertThat(described().state()).isEqualTo("Empty");
    assertThat(now(groups.delete(GROUP, () -> null))).isEqualTo(Errors.NONE);
  }

  @Test
  void reportedOffsetsCountUntilTheirMemberLeavesAndAreDroppedWhenMemoryIsShort() {
    setPartitionCount("orders", 1100);
    deleteTopic(CHANGELOG);
    StreamThread first = thread("a");
    StreamThread second = thread("b");
    settle();
    first.offsets =
        IntStream.range(0, 1100)
            .boxed()
            .collect(Collectors.toMap(i -> new TaskId("0", i), i -> 1L));
    second.offsets = first.offsets;

    settle();

    assertThat(described().members())
        .extracting(member -> member.offsets().size())
        .containsExactly(1100, 0);
    assertThat(floodOne(0)).isEqualTo(Errors.POLICY_VIOLATION);
    first.leave(-1);
    assertThat(floodOne(0)).isEqualTo(Errors.NONE);
  }

  /** Commits for ever more partitions, until that is refused. */
  private void flood() {
    assertThat(IntStream.range(0, 1000).mapToObj(this::floodOne)).contains(Errors.POLICY_VIOLATION);
  }

  private Errors floodOne(int partition) {
    var request =
        new CommitRequest(FLOOD, OUTSIDER, -1, List.of(entry("orders", partition, 1, "")));
    return now(groups.commitOffsets(request)).error();
  }

  private Errors commitInTransaction(String topic, Producer producer) {
    var request = new CommitRequest(GROUP, OUTSIDER, -1, List.of(entry(topic, 0, 2, "")));
    return now(groups.commitOffsets(request, producer, () -> completedFuture(Errors.NONE))).error();
  }
}
