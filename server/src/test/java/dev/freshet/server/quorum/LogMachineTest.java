package dev.freshet.server.quorum;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.quorum.History.Fate;
import dev.freshet.storage.disk.LocalDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.apache.kafka.common.Uuid;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftPeerRole;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class LogMachineTest {
  private final History history = new History();
  private LogMachine machine;
  private long index;

  @BeforeEach
  void makeMachine(@TempDir Path root) throws IOException {
    var folder = new RaftFolder(new LocalDisk(), root, new Charter("c", new Uuid(1, 1), List.of()));
    folder.create(null);
    machine = new LogMachine(history, folder, () -> {}, failure -> {});
  }

  @Test
  void noEntryMakesItThrowOrStoreAnything() {
    var random = new Random(1);
    for (int i = 0; i < 40; i++) {
      byte[] noise = new byte[random.nextInt(40)];
      random.nextBytes(noise);
      apply(noise);
    }

    assertThat(machine.getLastAppliedTermIndex().getIndex()).isEqualTo(40);
    assertThat(history.lastSequence()).isZero();
  }

  @Test
  void anEntryThatADeposedLeaderLeftUnfinishedNeverShows() {
    List<Command> abandoned = Command.partsOf(1, 11, new byte[Command.PART_BYTES + 1]);
    List<Command> whole = Command.partsOf(1, 22, new byte[Command.PART_BYTES + 2]);

    for (Command command :
        List.of(
            abandoned.get(0), whole.get(0), abandoned.get(1), Command.barrier(), whole.get(1))) {
      apply(command.toBytes());
    }

    assertThat(history.fateOf(1, 11)).isEqualTo(Fate.TAKEN);
    assertThat(history.fateOf(1, 22)).isEqualTo(Fate.STORED);
    assertThat(((Slice.Entries) history.after(0, 0, 0)).entries())
        .containsExactly(new byte[Command.PART_BYTES + 2]);
  }

  @Test
  void aSnapshotThatIsAheadWaitsForItsEntriesAndSparesNodesJustBehindIt() {
    history.compact(2, "state".getBytes(UTF_8));
    append(1);
    assertThat(machine.takeSnapshot()).isNegative();

    append(2);
    assertThat(machine.takeSnapshot()).isEqualTo(index);
    assertThat(history.after(1, 0, 0)).isInstanceOf(Slice.Entries.class);

    append(3);
    history.compact(3, "later".getBytes(UTF_8));
    assertThat(history.after(1, 0, 0)).isInstanceOf(Slice.Piece.class);
    assertThat(history.fateOf(1, 1)).isEqualTo(Fate.FORGOTTEN);
  }

  @Test
  void barriersAloneCannotGrowTheRaftLogForEver() {
    for (int i = 0; i < 3000; i++) {
      apply(Command.barrier().toBytes());
    }

    assertThat(machine.takeSnapshot()).isEqualTo(index);
  }

  private void append(long sequence) {
    apply(Command.partsOf(sequence, sequence, new byte[1]).get(0).toBytes());
  }

  private void apply(byte[] command) {
    var entry =
        LogEntryProto.newBuilder()
            .setTerm(1)
            .setIndex(++index)
            .setStateMachineLogEntry(
                StateMachineLogEntryProto.newBuilder().setLogData(ByteString.copyFrom(command)))
            .build();
    assertThat(machine.applyTransaction(machine.startTransaction(entry, RaftPeerRole.FOLLOWER)))
        .isCompleted();
  }
}
