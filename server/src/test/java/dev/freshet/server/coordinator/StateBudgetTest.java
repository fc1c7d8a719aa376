package dev.freshet.server.coordinator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.partition.Producer;
import dev.freshet.server.partition.TransactionEnd;
import dev.freshet.server.runtime.HeapBudget;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.storage.batch.Marker;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

/** A coordinator with room for eight bytes, whose records say how many they take. */
final class StateBudgetTest {
  private static final Producer PRODUCER = new Producer(7, (short) 0);

  private final HeapBudget heap = new HeapBudget(100_000);
  private final MemoryLog log = new MemoryLog();
  private Coordinator<Entry, Sink> coordinator = coordinatorWithRoomFor(8);

  @Test
  void newIdsAreRefusedFirstThenMembersThenAllGrowth() {
    write("a", 5);
    assertThat(admitted()).containsExactly(Demand.values());
    write("b", 1);
    assertThat(admitted()).containsExactly(Demand.NEW_MEMBER, Demand.GROWTH, Demand.UPKEEP);
    write("b", 2);
    assertThat(admitted()).containsExactly(Demand.GROWTH, Demand.UPKEEP);
    write("c", 1);
    assertThat(admitted()).containsExactly(Demand.UPKEEP);
    write("c", 2);
    assertThat(admitted()).isEmpty();
  }

  @Test
  void aFullStateLetsItsEntriesGrowIntoTheReserveAndThenTakesWhatAddsNothing() {
    write("a", 4);
    write("b", 4);

    assertThat(write("c", 1)).isFalse();
    assertThat(write("a", 5)).isTrue();
    assertThat(write("a", 6)).isFalse();
    assertThat(log.records()).hasSize(3);

    assertThat(write("a", 5)).isTrue();
    assertThat(write("b", 0)).isTrue();
    assertThat(admitted()).containsExactly(Demand.values());
  }

  @Test
  void whatIsStoredLoadsIntoASmallerBudgetAndCountsOnce() {
    write("a", 3);
    write("a", 3);
    write("b", 4);
    write("c", 1);
    write("c", 0);

    coordinator = coordinatorWithRoomFor(8);
    assertThat(admitted()).containsExactly(Demand.GROWTH, Demand.UPKEEP);
    coordinator = coordinatorWithRoomFor(0);
    assertThat(admitted()).isEmpty();
    assertThat(write("b", 4)).isTrue();
  }

  @Test
  void aStateThatIsDroppedGivesBackAllThatItHeld() {
    write("a", 5);
    use(
        effects -> {
          effects.hold(2);
          return true;
        });
    assertThat(admitted()).containsExactly(Demand.GROWTH, Demand.UPKEEP);

    log.failNextAppend(Errors.KAFKA_STORAGE_ERROR);
    write("a", 5);

    assertThat(admitted()).containsExactly(Demand.values());
    assertThat(log.replays).isEqualTo(2);
  }

  @Test
  void aTransactionsRecordsCountBesideTheOldOnesUntilItEnds() {
    write("a", 3);
    for (boolean commit : List.of(false, true)) {
      use(effects -> effects.writePending(List.of(new Entry("a", 6)), PRODUCER));
      assertThat(admitted()).isEmpty();

      use(
          effects ->
              effects.writeMarker(new TransactionEnd(PRODUCER, new Marker(commit, 0), false)));
      assertThat(admitted()).hasSize(commit ? 3 : 4);
    }
  }

  @Test
  void theSameStepsHoldWhenOthersFillTheHeap() {
    write("a", 2);
    assertThat(heap.roomBytes(HeapBudget.Step.ENTRY)).isEqualTo(49_998);

    heap.add(44_000);
    assertThat(admitted()).containsExactly(Demand.NEW_MEMBER, Demand.GROWTH, Demand.UPKEEP);
    heap.add(6_000);
    assertThat(admitted()).containsExactly(Demand.UPKEEP);
    heap.add(7_000);
    assertThat(write("a", 3)).isFalse();
    assertThat(write("a", 2)).isTrue();
  }

  @Test
  void producersThatHaveYetToGiveWayRefuseNoUpkeep() {
    heap.add(50_000);
    heap.addProducers(20_000);

    assertThat(admitted()).containsExactly(Demand.UPKEEP);
  }

  private Boolean write(String key, int bytes) {
    return use(effects -> effects.write(List.of(new Entry(key, bytes))));
  }

  private List<Demand> admitted() {
    return use(effects -> Stream.of(Demand.values()).filter(effects::admits).toList());
  }

  private <T> T use(Function<Effects<Entry>, T> action) {
    return coordinator
        .<T>submitTo(0, (state, reply) -> reply.send(action.apply(state.effects)), error -> null)
        .join();
  }

  private Coordinator<Entry, Sink> coordinatorWithRoomFor(long bytes) {
    var environment =
        new Environment(
            new ManualClock(), Runnable::run, List.of(), Throwable::printStackTrace, heap);
    return new Coordinator<>(log, new Codec(), Sink::new, environment, bytes);
  }

  /** With no bytes, a tombstone. */
  private record Entry(String key, int bytes) {}

  private record Sink(Effects<Entry> effects) implements StateMachine<Entry> {
    @Override
    public void apply(Entry record) {}

    @Override
    public void applyPending(Entry record, long producerId) {}

    @Override
    public void onLoaded() {}
  }

  private static final class Codec implements RecordCodec<Entry> {
    @Override
    public EncodedRecord encode(Entry record) {
      return new EncodedRecord(
          record.key.getBytes(UTF_8), record.bytes == 0 ? null : new byte[record.bytes]);
    }

    @Override
    public Entry decode(ByteBuffer key, ByteBuffer value) {
      return new Entry(UTF_8.decode(key).toString(), value == null ? 0 : value.remaining());
    }

    @Override
    public int heapBytes(Entry record, int storedBytes) {
      return record.bytes;
    }
  }
}
