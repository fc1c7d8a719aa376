package dev.freshet.server.quorum;

import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ratis' state machine: it adds committed entries to the {@link History}. It never looks inside
 * one, because an exception here would stop every voter at the same entry. Ratis' applying thread
 * owns its state.
 */
final class LogMachine extends BaseStateMachine {
  private static final Logger LOG = LoggerFactory.getLogger(LogMachine.class);

  /** Barriers and elections add to the Raft log without ever causing a compaction. */
  private static final long MAX_ENTRIES_BETWEEN_SNAPSHOTS = 2048;

  private final History history;
  private final RaftFolder folder;
  private final Snapshots snapshots;
  private final Runnable onChange;
  private final Consumer<Throwable> onFatal;
  private final List<Command> parts = new ArrayList<>();
  private long storedSnapshotSequence;
  private volatile boolean paused;

  /**
   * @param onChange told of each entry, and of each change of voters or leader
   */
  LogMachine(History history, RaftFolder folder, Runnable onChange, Consumer<Throwable> onFatal) {
    this.history = history;
    this.folder = folder;
    this.snapshots = folder.snapshots();
    this.onChange = onChange;
    this.onFatal = onFatal;
  }

  @Override
  public void initialize(RaftServer server, RaftGroupId groupId, RaftStorage storage)
      throws IOException {
    super.initialize(server, groupId, storage);
    reinitialize();
  }

  /** Ratis calls this before it moves a snapshot from the leader into place. */
  @Override
  public void pause() {
    paused = true;
    try {
      snapshots.syncReceived();
    } catch (IOException e) {
      onFatal.accept(e);
    }
  }

  /** Unless this says PAUSED, Ratis acknowledges a snapshot and never loads it. */
  @Override
  public LifeCycle.State getLifeCycleState() {
    return paused ? LifeCycle.State.PAUSED : LifeCycle.State.RUNNING;
  }

  @Override
  public void reinitialize() throws IOException {
    history.restore(snapshots.load());
    parts.clear();
    storedSnapshotSequence = history.snapshotSequence();
    SnapshotInfo latest = snapshots.getLatestSnapshot();
    if (latest != null) {
      setLastAppliedTermIndex(latest.getTermIndex());
    }
    paused = false;
  }

  @Override
  public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
    LogEntryProto entry = transaction.getLogEntry();
    try {
      apply(Command.read(new In(entry.getStateMachineLogEntry().getLogData().toByteArray())));
    } catch (BufferUnderflowException e) {
      LOG.error(
          "Skipping entry {} of the Raft log, which no leader can have written", entry.getIndex());
    }
    updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
    return CompletableFuture.completedFuture(Message.EMPTY);
  }

  /** A first part drops what a deposed leader left unfinished. */
  private void apply(Command command) {
    if (command.count() == 0) {
      return;
    }
    if (command.index() == 0) {
      parts.clear();
    } else if (command.index() != parts.size() || command.token() != parts.get(0).token()) {
      return;
    }
    parts.add(command);
    if (parts.size() == command.count()) {
      Out whole = new Out();
      parts.forEach(part -> whole.raw(part.bytes()));
      parts.clear();
      history.append(command.sequence(), command.token(), whole.toBytes());
      onChange.run();
    }
  }

  /** Ratis offers this after every entry, and purges its log up to the index that it gets. */
  @Override
  public long takeSnapshot() {
    TermIndex applied = getLastAppliedTermIndex();
    SnapshotInfo latest = snapshots.getLatestSnapshot();
    long entries = applied.getIndex() - (latest == null ? 0 : latest.getIndex());
    long sequence = history.snapshotSequence();
    boolean due = sequence > storedSnapshotSequence || entries > MAX_ENTRIES_BETWEEN_SNAPSHOTS;
    if (!due || !parts.isEmpty() || paused) {
      return RaftLog.INVALID_LOG_INDEX;
    }
    try {
      snapshots.store(applied, history);
      storedSnapshotSequence = sequence;
      return applied.getIndex();
    } catch (IOException e) {
      LOG.warn("Could not shorten the Raft log, and will try again later: {}", e.toString());
      return RaftLog.INVALID_LOG_INDEX;
    }
  }

  /** Runs before each sync of the log. Ratis syncs no folder, so a new segment could vanish. */
  @Override
  public CompletableFuture<Void> flush(long logIndex) {
    try {
      folder.syncNames();
      return CompletableFuture.completedFuture(null);
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  @Override
  public StateMachineStorage getStateMachineStorage() {
    return snapshots;
  }

  @Override
  public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
    onFatal.accept(new IOException("Cannot write the Raft log in " + folder, cause));
  }

  @Override
  public void notifyLeaderReady() {
    onChange.run();
  }

  @Override
  public void notifyNotLeader(Collection<TransactionContext> pending) {
    onChange.run();
  }

  @Override
  public void notifyConfigurationChanged(long term, long index, RaftConfigurationProto voters) {
    onChange.run();
  }
}
