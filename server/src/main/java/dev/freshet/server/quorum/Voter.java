package dev.freshet.server.quorum;

import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A controller's part in a formed cluster, whether or not it has a vote at present: it runs Ratis,
 * and answers as the leader when Ratis makes it one. The loop owns its state.
 */
@SuppressWarnings("CollectionUndefinedEquality") // Futures are meant to be told apart by identity.
final class Voter implements AutoCloseable {
  static final long WATCH_MS = 2000;
  private static final long TICK_MS = 500;

  private final Loop loop;
  private final Member self;
  private final Feed feed;
  private final LeaderLink link;
  private final Consumer<Throwable> onFatal;
  private final History history = new History();
  private final RaftNode raft;
  private final Set<CompletableFuture<byte[]>> watchers = new HashSet<>();
  private View view;
  private @Nullable LeaderTerm term;
  private boolean reopening;

  Voter(Node node, Charter charter, RaftFolder folder, Feed feed, LeaderLink link) {
    this.feed = feed;
    this.link = link;
    loop = node.loop();
    self = node.self();
    onFatal = node.onFatal();
    var sender = new RaftSender(node, folder);
    Runnable onChange = () -> loop.execute(this::refresh);
    Supplier<LogMachine> machines = () -> new LogMachine(history, folder, onChange, onFatal);
    raft = new RaftNode(loop, self, charter, folder, sender, machines);
    view = raft.view();
  }

  /** Blocks while Ratis reads its log. */
  void start() throws IOException {
    raft.open();
    loop.execute(this::tick);
  }

  void compact(long sequence, byte[] snapshot) {
    history.compact(sequence, snapshot);
  }

  CompletableFuture<byte[]> serve(Call call, Member caller, In request) {
    return switch (call) {
      case WATCH -> watch(request.rest());
      case REQUEST_VOTE, APPEND_ENTRIES, INSTALL_SNAPSHOT, START_ELECTION -> receive(call, request);
      default -> lead(call, caller, request.flag(), request);
    };
  }

  private CompletableFuture<byte[]> watch(byte[] seen) {
    byte[] now = view.toBytes();
    if (!Arrays.equals(now, seen)) {
      return CompletableFuture.completedFuture(now);
    }
    var change = new CompletableFuture<byte[]>();
    watchers.add(change);
    loop.after(
        WATCH_MS,
        () -> {
          watchers.remove(change);
          change.complete(now);
        });
    return change;
  }

  private CompletableFuture<byte[]> receive(Call call, In request) {
    // Ratis does not check whom a message is for, and would let this store stand in for a lost one.
    if (!request.text().equals(self.name())) {
      return Declined.future("node " + self.nodeId() + " no longer has that store");
    }
    if (call == Call.APPEND_ENTRIES || call == Call.INSTALL_SNAPSHOT) {
      reopen();
    }
    return raft.receive(call, request.rest());
  }

  private CompletableFuture<byte[]> lead(Call call, Member caller, boolean repeated, In request) {
    LeaderTerm leader = term;
    if (leader == null) {
      return Declined.future("node " + self.nodeId() + " does not lead the quorum");
    }
    Roster roster = leader.roster();
    return switch (call) {
      case FETCH -> leader.fetch(caller, request);
      case APPEND -> leader.append(request, repeated);
      case LATEST_SEQUENCE -> leader.latestSequence();
      case ASK -> feed.answer(request.rest());
      case ADMIT -> roster.admit(caller);
      case JOIN -> roster.join(caller);
      case ADD_VOTER -> roster.addVoter(request.int32(), request.id());
      case REMOVE_VOTER -> roster.removeVoter(request.int32(), request.id());
      case DESCRIBE ->
          leader
              .latestSequence()
              .thenApplyAsync(
                  confirmed -> roster.describe(view, history.lastSequence()).toBytes(), loop);
      default -> Declined.future(call + " is not for the leader");
    };
  }

  /** Reads Ratis' state instead of trusting its notices, which can overtake each other. */
  private void refresh() {
    View before = view;
    view = raft.view();
    if (view.term() != before.term()) {
      term = view.leads() ? new LeaderTerm(loop, raft, history, new Roster(loop, raft)) : null;
      feed.leads(view.term(), history.lastSequence());
    }
    if (!view.equals(before)) {
      byte[] now = view.toBytes();
      watchers.forEach(watcher -> watcher.complete(now));
      watchers.clear();
    }
    if (term != null) {
      term.wake();
    }
  }

  private void tick() {
    refresh();
    raft.keepPace();
    if (self.isAmong(link.voters()) && !link.hasLeader()) {
      reopen();
    }
    loop.after(TICK_MS, this::tick);
  }

  private void reopen() {
    if (reopening || raft.isOpen()) {
      return;
    }
    reopening = true;
    loop.workers()
        .execute(
            () -> {
              try {
                raft.open();
                loop.execute(() -> reopening = false);
              } catch (IOException e) {
                onFatal.accept(e);
              }
            });
  }

  @Override
  public void close() throws IOException {
    raft.close();
  }
}
