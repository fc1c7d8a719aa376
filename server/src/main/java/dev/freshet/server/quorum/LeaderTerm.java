package dev.freshet.server.quorum;

import dev.freshet.server.quorum.History.Fate;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a controller does with the log for as long as it leads. The loop owns its state. */
@SuppressWarnings("CollectionUndefinedEquality") // Futures are meant to be told apart by identity.
final class LeaderTerm {
  static final long POLL_MS = 1000;

  private final Loop loop;
  private final RaftNode raft;
  private final History history;
  private final Roster roster;

  /** The fetches that wait for an entry, each with the sequence that its node has. */
  private final Map<CompletableFuture<Void>, Long> parked = new HashMap<>();

  private CompletableFuture<?> lastAppend = CompletableFuture.completedFuture(null);
  private CompletableFuture<?> lastBarrier = CompletableFuture.completedFuture(null);
  private @Nullable CompletableFuture<Long> nextBarrier;

  LeaderTerm(Loop loop, RaftNode raft, History history, Roster roster) {
    this.loop = loop;
    this.raft = raft;
    this.history = history;
    this.roster = roster;
  }

  Roster roster() {
    return roster;
  }

  CompletableFuture<byte[]> fetch(Member caller, In request) {
    long sequence = request.int64();
    int checksum = request.int32();
    int position = request.int32();
    roster.heardFrom(caller, sequence, sequence >= history.lastSequence());
    var news = new CompletableFuture<Void>();
    if (sequence < history.lastSequence()) {
      news.complete(null);
    } else {
      parked.put(news, sequence);
      loop.after(
          POLL_MS,
          () -> {
            parked.remove(news);
            news.complete(null);
          });
    }
    return news.thenApply(woken -> history.after(sequence, checksum, position).toBytes());
  }

  /** Answers the fetches for which there is something now. */
  void wake() {
    long last = history.lastSequence();
    parked.entrySet().removeIf(fetch -> fetch.getValue() < last && fetch.getKey().complete(null));
  }

  /**
   * Appends go one at a time. Each depends on the one before, so nothing is gained by more, and an
   * entry whose sequence is taken never reaches the Raft log.
   *
   * @param repeated whether an earlier attempt of the same call may have been stored
   */
  CompletableFuture<byte[]> append(In request, boolean repeated) {
    long sequence = request.int64();
    long token = request.int64();
    byte[] entry = request.rest();
    CompletableFuture<byte[]> reply =
        lastAppend
            .handle((done, failure) -> true)
            .thenCompose(turn -> store(sequence, token, entry))
            .thenCompose(done -> report(history.fateOf(sequence, token), repeated));
    lastAppend = reply;
    return reply;
  }

  private CompletableFuture<Void> store(long sequence, long token, byte[] entry) {
    CompletableFuture<Void> stored = CompletableFuture.completedFuture(null);
    if (sequence == history.lastSequence() + 1) {
      for (Command part : Command.partsOf(sequence, token, entry)) {
        stored = stored.thenCompose(done -> raft.submit(part));
      }
    }
    return stored;
  }

  private static CompletableFuture<byte[]> report(Fate fate, boolean repeated) {
    if (fate == Fate.OPEN) {
      return Declined.future("the entry before this one is not in the log");
    }
    return fate == Fate.FORGOTTEN && repeated
        ? CompletableFuture.failedFuture(new IOException("the entry may have been stored"))
        : CompletableFuture.completedFuture(new Out().flag(fate == Fate.STORED).toBytes());
  }

  /**
   * Commits a barrier that was begun after the question came, and shares it with all who asked
   * meanwhile. Ratis' own read index lets a leader that is cut off answer from what it last knew.
   */
  CompletableFuture<byte[]> latestSequence() {
    CompletableFuture<Long> barrier = nextBarrier;
    if (barrier == null) {
      barrier =
          lastBarrier
              .handle((done, failure) -> true)
              .thenComposeAsync(turn -> beginBarrier(), loop)
              .thenApply(done -> history.lastSequence());
      nextBarrier = barrier;
      lastBarrier = barrier;
    }
    return barrier.thenApply(sequence -> new Out().int64(sequence).toBytes());
  }

  private CompletableFuture<Void> beginBarrier() {
    nextBarrier = null;
    return raft.submit(Command.barrier());
  }
}
