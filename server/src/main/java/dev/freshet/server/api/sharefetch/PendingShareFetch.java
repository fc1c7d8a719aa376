package dev.freshet.server.api.sharefetch;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.share.SharePartition;
import dev.freshet.server.share.Stretch;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * A ShareFetch until it has acquired records or its time is up. Its share partitions wake it when
 * records are committed or released. The connection's event loop owns it.
 */
final class PendingShareFetch {
  private final Visit visit;
  private final Terms terms;
  private final List<Source> sources;
  private final CompletableFuture<List<Source>> done = new CompletableFuture<>();
  private final Set<SharePartition> watched = new HashSet<>();
  private final Runnable waiter = this::wake;

  /** Wakes since the last look began. While it is positive, a look is under way or on its way. */
  private final AtomicInteger wakes = new AtomicInteger(1);

  private Clock.@Nullable Timer deadline;
  private boolean mustAnswer;
  private boolean abandoned;
  private boolean waited;

  PendingShareFetch(Visit visit, List<PartitionId> partitions, Terms terms) {
    this.visit = visit;
    this.terms = terms;
    sources = partitions.stream().map(Source::new).toList();
    mustAnswer = terms.maxWaitMs() <= 0;
  }

  /** Completes on the event loop. Whoever gets the sources must settle their loans. */
  CompletableFuture<List<Source>> start() {
    visit.call().onAbandoned(this::abandon);
    look();
    return done;
  }

  boolean hasWaited() {
    return waited;
  }

  private void wake() {
    if (wakes.getAndIncrement() == 0) {
      visit.call().loop().execute(this::look);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes end in `consider`.
  private void look() {
    wakes.set(1);
    List<Source> ready = new ArrayList<>();
    boolean recent = true;
    for (Source source : abandoned ? List.<Source>of() : sources) {
      SharePartition share = source.refresh(visit);
      if (share != null && deadline != null && watched.add(share)) {
        share.addWaiter(waiter);
      }
      Stretch next = share == null ? null : share.next(1, visit.rules());
      if (share != null && next != null) {
        ready.add(source);
        recent &= share.partition().reader().isRecent(next.firstOffset());
      }
    }
    var read = new ShareRead(visit, terms, !recent);
    boolean atOnce = mustAnswer;
    if (recent) {
      completedFuture(ready).thenApply(all -> read.from(all, atOnce)).whenComplete(this::consider);
    } else {
      CompletableFuture.supplyAsync(() -> read.from(ready, atOnce), visit.desk().ioPool())
          .whenCompleteAsync(this::consider, visit.call().loop());
    }
  }

  private void consider(@Nullable Boolean worthRepeating, @Nullable Throwable failure) {
    List<Loan> loans = Source.loansOf(sources);
    if (failure != null) {
      stopWatching();
      loans.forEach(Loan::takeBack);
      done.completeExceptionally(failure);
    } else if (mustAnswer || !loans.isEmpty() || hasUrgentErrors()) {
      stopWatching();
      if (abandoned) {
        loans.forEach(Loan::takeBack);
      }
      done.complete(sources);
    } else if (deadline == null) {
      Executor loop = visit.call().loop();
      deadline = visit.desk().clock().schedule(terms.maxWaitMs(), () -> loop.execute(this::expire));
      visit.call().tookEffect();
      look(); // This time as a waiter, so that nothing goes unnoticed.
    } else if (Boolean.TRUE.equals(worthRepeating) || !wakes.compareAndSet(1, 0)) {
      visit.call().loop().execute(this::look);
    } else {
      waited = true;
    }
  }

  /** Other errors wait for the rest, so that a client does not spin on one bad partition. */
  private boolean hasUrgentErrors() {
    return sources.stream().allMatch(source -> source.error != Errors.NONE)
        || sources.stream().anyMatch(source -> source.error == Errors.NOT_LEADER_OR_FOLLOWER);
  }

  private void abandon() {
    abandoned = true;
    expire();
  }

  private void expire() {
    mustAnswer = true;
    wake();
  }

  private void stopWatching() {
    watched.forEach(share -> share.removeWaiter(waiter));
    if (deadline != null) {
      deadline.cancel();
    }
  }
}
