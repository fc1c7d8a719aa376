package dev.freshet.server.api.records;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.api.Call;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.runtime.Clock;
import dev.freshet.storage.log.Log;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * A Fetch until it has enough to answer. While it waits, its partitions count the bytes that it
 * still lacks, and the one that completes them wakes it. The connection's event loop owns all other
 * state.
 */
final class PendingFetch implements Partition.Watcher {
  private final Call call;
  private final List<FetchTarget> targets;
  private final FetchTerms terms;
  private final FetchReader reader;
  private final Executor ioPool;
  private final Clock clock;
  private final CompletableFuture<FetchResult> done = new CompletableFuture<>();

  /** Positive while the fetch is parked; whoever takes it to zero or below wakes the fetch. */
  private final AtomicLong missingBytes = new AtomicLong();

  private final List<Partition> watched = new ArrayList<>();
  private Clock.@Nullable Timer deadline;
  private boolean mustAnswer;

  PendingFetch(
      Call call,
      List<FetchTarget> targets,
      FetchTerms terms,
      FetchReader reader,
      Executor ioPool,
      Clock clock) {
    this.call = call;
    this.targets = targets;
    this.terms = terms;
    this.reader = reader;
    this.ioPool = ioPool;
    this.clock = clock;
    mustAnswer = terms.maxWaitMs() <= 0 || targets.isEmpty();
  }

  /** The result completes on the event loop. */
  CompletableFuture<FetchResult> start() {
    look();
    return done;
  }

  @Override
  public void committed(long addedBytes, long addedStableBytes) {
    count(terms.readCommitted() ? addedStableBytes : addedBytes);
  }

  private void count(long addedBytes) {
    long before = missingBytes.getAndAdd(-addedBytes);
    if (before > 0 && before <= addedBytes) {
      call.loop().execute(this::look);
    }
  }

  @Override
  public void failed() {
    wake();
  }

  private void wake() {
    count(Integer.MAX_VALUE);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes end in `done`.
  private void look() {
    if (reader.isRecent(targets, terms)) {
      try {
        consider(reader.read(targets, terms, false));
      } catch (RuntimeException e) {
        fail(e);
      }
    } else {
      CompletableFuture.supplyAsync(() -> reader.read(targets, terms, true), ioPool)
          .thenAcceptAsync(this::consider, call.loop())
          .exceptionally(
              e -> {
                call.loop().execute(() -> fail(e));
                return null;
              });
    }
  }

  private void consider(FetchResult result) {
    if (mustAnswer || result.urgent || result.sizeBytes >= terms.minBytes()) {
      stopWatching();
      missingBytes.set(0);
      done.complete(result);
      return;
    }
    result.discard();
    if (deadline == null) {
      park(result);
    } else if (!isWatching(result)) {
      mustAnswer = true; // A new leader epoch has begun, whose records would not wake it.
      look();
      return;
    }
    missingBytes.set(terms.minBytes() - result.sizeBytes);
    for (FetchResult.Item item : result.items) {
      Partition partition = requireNonNull(item.partition());
      Log log = partition.log();
      if (terms.boundOf(log).offset() != item.boundOffset()
          || log.highWatermark().offset() > item.target().highWatermark()
          || partition.check(-1) != Errors.NONE) {
        wake(); // It changed between the read and the count.
        return;
      }
    }
  }

  private boolean isWatching(FetchResult result) {
    for (int index = 0; index < watched.size(); index++) {
      if (watched.get(index) != result.items.get(index).partition()) {
        return false;
      }
    }
    return true;
  }

  private void park(FetchResult result) {
    for (FetchResult.Item item : result.items) {
      Partition partition = requireNonNull(item.partition());
      if (terms.fromFollower()) {
        partition.watchAppends(this);
      }
      if (!terms.fromFollower() || item.target().highWatermark() != Long.MAX_VALUE) {
        partition.watch(this);
      }
      watched.add(partition);
    }
    deadline = clock.schedule(terms.maxWaitMs(), this::cutShort);
    call.onAbandoned(this::expire);
    call.tookEffect();
  }

  /** From any thread: answers with whatever there is. */
  void cutShort() {
    call.loop().execute(this::expire);
  }

  private void expire() {
    mustAnswer = true;
    wake();
  }

  private void fail(Throwable cause) {
    stopWatching();
    done.completeExceptionally(cause);
  }

  private void stopWatching() {
    for (Partition partition : watched) {
      partition.unwatch(this);
    }
    if (deadline != null) {
      deadline.cancel();
    }
  }
}
