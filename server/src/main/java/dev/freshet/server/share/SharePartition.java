package dev.freshet.server.share;

import static dev.freshet.server.share.WindowBudget.NARROW_LOCKS;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.partition.Partition;
import dev.freshet.server.sharestate.SharePartitionKey;
import dev.freshet.server.sharestate.StateBatch;
import dev.freshet.server.sharestate.StoredState;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * One share group's progress in a partition that this broker leads. It lasts until the leader epoch
 * ends, the stored state is replaced, or nobody has used it for a while. The monitor guards it, and
 * no method blocks.
 *
 * <p>A change takes effect here at once and is stored behind it, so others need not wait for the
 * sync; only the member that made it does. If a write fails, no more records go out until the whole
 * window has been stored.
 */
public final class SharePartition {
  static final long IDLE_MS = 5 * 60_000;
  static final long RETRY_MS = 1000;

  /** With nothing to deliver, only asking now and then shows that the group was sent back. */
  static final long RECHECK_MS = 5000;

  private static final int LETTERS_AT_ONCE = 1000;

  private record Open(Window window, StateLink link) {}

  private final SharePartitionKey key;
  private final Partition partition;
  private final DeliveryTools tools;
  private final DeliveryCounts counts;
  private final WindowBudget budget;
  private final Consumer<SharePartition> onEnd;
  private final Alarm alarm;
  private final Set<Runnable> waiters = new LinkedHashSet<>();
  private final Partition.Watcher watcher =
      new Partition.Watcher() {
        @Override
        public void committed(long addedBytes, long addedStableBytes) {
          wakeWaiters();
        }

        @Override
        public void failed() {
          end(partition.storageError());
        }
      };

  /** Null while it loads, and once it has ended. */
  private @Nullable Open open;

  private volatile Errors ending = Errors.NONE;
  private long failedWrites;
  private long mendedWrites;
  private boolean mending;
  private boolean sendsLetters;
  private long nextLettersMs = Long.MIN_VALUE;
  private long countedLocks;
  private long countedRuns;
  private long lastUseMs;

  SharePartition(
      SharePartitionKey key,
      Partition partition,
      DeliveryTools tools,
      DeliveryCounts counts,
      WindowBudget budget,
      Consumer<SharePartition> onEnd) {
    this.key = key;
    this.partition = partition;
    this.tools = tools;
    this.counts = counts;
    this.budget = budget;
    this.onEnd = onEnd;
    alarm = new Alarm(tools, this::ring);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The state never fails to come.
  void load() {
    partition.watch(watcher);
    new Opening(key, partition, tools).state().thenAccept(this::begin);
  }

  private synchronized void begin(StoredState stored) {
    Errors error = partition.check(-1) == Errors.NONE ? stored.error() : partition.storageError();
    if (error != Errors.NONE || ending != Errors.NONE) {
      end(error);
      return;
    }
    var link = new StateLink(tools, key, partition.leaderEpoch(), stored);
    open = new Open(new Window(stored.startOffset(), stored.batches()), link);
    track(open.window);
    lastUseMs = tools.lockTimeMs();
    alarm.ringBy(lastUseMs + IDLE_MS);
    sendLetters();
    wakeWaiters();
  }

  public SharePartitionKey key() {
    return key;
  }

  public Partition partition() {
    return partition;
  }

  /** NONE while it lasts, and FENCED_STATE_EPOCH if a new one can take its place at once. */
  public Errors ending() {
    return ending;
  }

  /** Until it is removed, runs a task that does not block whenever there may be more to acquire. */
  public synchronized void addWaiter(Runnable waiter) {
    waiters.add(waiter);
  }

  public synchronized void removeWaiter(Runnable waiter) {
    waiters.remove(waiter);
  }

  /** Where the log has records to acquire; null if it has none, or none may be acquired now. */
  public synchronized @Nullable Stretch next(int maxRecords, DeliveryRules rules) {
    Open now = use(rules);
    if (now != null && lastUseMs - now.link.askedMs() >= RECHECK_MS) {
      var unused = verify();
    }
    DeliveryRules inForce = budget.admitsWideWindows() ? rules : rules.withLocksUpTo(NARROW_LOCKS);
    Stretch next =
        now == null || failedWrites > mendedWrites ? null : now.window.next(maxRecords, inForce);
    return next != null && next.firstOffset() < rules.boundOf(partition.log()).offset()
        ? next
        : null;
  }

  /** As {@link Window#acquire}. {@link #handOver} or {@link #takeBack} must follow. */
  public synchronized List<Acquired> acquire(
      Holder holder, long fromOffset, List<LogBatch> batches, Demand demand, DeliveryRules rules) {
    Open now = use(rules);
    if (now == null) {
      return List.of();
    }
    if (!budget.admitsWideWindows()) {
      demand = new Demand(demand.maxRecords(), demand.rangeSize(), /* exact= */ true);
      rules = rules.withLocksUpTo(NARROW_LOCKS);
    }
    List<Acquired> ranges =
        now.window.acquire(holder, fromOffset, batches, demand, rules, lastUseMs);
    var unused = publish(now, false);
    return ranges;
  }

  /** Whether the coordinator still takes this for the state's owner. If not, it ends. */
  public synchronized CompletableFuture<Boolean> verify() {
    return open == null
        ? completedFuture(false)
        : open.link.verify().thenApply(error -> endIfFinal(error) == Errors.NONE);
  }

  /** As {@link Window#handOver}. */
  public synchronized boolean handOver(Holder holder, List<Acquired> ranges, DeliveryRules rules) {
    Open now = use(rules);
    if (now == null || !now.window.handOver(holder, ranges, rules, lastUseMs)) {
      return false;
    }
    track(now.window);
    return true;
  }

  public synchronized void takeBack(Holder holder, List<Acquired> ranges) {
    if (open != null) {
      open.window.takeBack(holder, ranges);
      track(open.window);
      wakeWaiters();
    }
  }

  /** Completes once the acknowledgements are durable. Renewals alone need no write. */
  public synchronized CompletableFuture<Verdict> acknowledge(
      Holder holder, List<Acknowledgement> all, DeliveryRules rules) {
    Open now = use(rules);
    if (now == null) {
      return completedFuture(Verdict.notHeld(all.get(0).firstOffset()));
    }
    long startOffset = now.window.startOffset();
    Verdict verdict = now.window.acknowledge(holder, all, rules, lastUseMs);
    if (verdict.error() != Errors.NONE) {
      return completedFuture(verdict);
    }
    all.forEach(each -> counts.add(each, startOffset));
    // Even if nothing changed: what moved the start past these records may not be durable yet.
    boolean mustWrite = all.stream().anyMatch(each -> each.type() != Acknowledgement.Type.RENEW);
    return publish(now, mustWrite).thenApply(error -> Verdict.of(asClientsKnow(error)));
  }

  /** Releases all that a member holds, and completes once that is stored or has failed to be. */
  synchronized CompletableFuture<Errors> releaseAll(Holder holder) {
    if (open == null) {
      return completedFuture(Errors.NONE);
    }
    open.window.releaseAll(holder, rules());
    return publish(open, false);
  }

  /** Does what is due by now, and completes once that is stored or has failed to be. */
  synchronized CompletableFuture<Errors> catchUp() {
    alarm.clear();
    Open now = open;
    if (now == null) {
      return completedFuture(Errors.NONE);
    }
    long nowMs = tools.lockTimeMs();
    counts.expired.add(now.window.expire(rules(), nowMs));
    if (failedWrites > mendedWrites) {
      mend(now);
    } else if (nowMs - lastUseMs >= IDLE_MS
        && countedLocks == 0
        && waiters.isEmpty()
        && !now.window.hasDeadLetters()) {
      end(Errors.FENCED_STATE_EPOCH);
      return completedFuture(Errors.NONE);
    }
    alarm.ringBy((nowMs - lastUseMs < IDLE_MS ? lastUseMs : nowMs) + IDLE_MS);
    CompletableFuture<Errors> written = publish(now, false);
    sendLetters();
    return written;
  }

  private void ring() {
    var unused = catchUp();
  }

  /** Brings the window up to date with the clock and the log; null if there is none. */
  private @Nullable Open use(DeliveryRules rules) {
    lastUseMs = tools.lockTimeMs();
    if (open != null) {
      open.window.followLogStart(partition.log().startOffset());
      long expired = open.window.expire(rules, lastUseMs);
      counts.expired.add(expired);
      if (expired > 0 || open.link.isBehind(open.window)) {
        var unused = publish(open, false);
      }
    }
    return open;
  }

  /** Tells the store and the waiters what has changed. */
  private CompletableFuture<Errors> publish(Open now, boolean mustWrite) {
    track(now.window);
    List<StateBatch> changes = now.window.takeChanges();
    if (!mustWrite && changes.isEmpty() && !now.link.isBehind(now.window)) {
      return completedFuture(Errors.NONE);
    }
    CompletableFuture<Errors> written = now.link.write(now.window, changes);
    wakeWaiters();
    sendLetters();
    return written.thenApply(error -> error == Errors.NONE ? error : writeFailed(error));
  }

  private void track(Window window) {
    if (open != null) {
      counts.locked.add(window.lockedCount() - countedLocks);
      countedLocks = window.lockedCount();
      budget.countRuns(countedRuns, window.mostRuns());
      countedRuns = window.mostRuns();
      alarm.ringBy(window.nextExpiryMs());
    }
  }

  private synchronized Errors writeFailed(Errors error) {
    endIfFinal(error);
    if (open != null) {
      failedWrites++;
      alarm.ringBy(tools.lockTimeMs() + RETRY_MS);
    }
    return error;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Writes never fail their futures.
  private void mend(Open now) {
    if (!mending) {
      mending = true;
      long covered = failedWrites;
      now.link.writeWhole(now.window).thenAccept(error -> mended(covered, error));
    }
  }

  private synchronized void mended(long covered, Errors error) {
    mending = false;
    if (error == Errors.NONE) {
      mendedWrites = covered;
      wakeWaiters();
    }
    if (failedWrites > mendedWrites) {
      writeFailed(error);
    }
  }

  /** Letters go one batch at a time, and only behind the write that gave up on their records. */
  @SuppressWarnings("FutureReturnValueIgnored") // Neither step fails its future.
  private void sendLetters() {
    if (open == null || sendsLetters || !open.window.hasDeadLetters()) {
      return;
    }
    if (tools.lockTimeMs() < nextLettersMs) {
      alarm.ringBy(nextLettersMs);
      return;
    }
    sendsLetters = true;
    List<DeadLetter> letters = open.window.deadLetters(LETTERS_AT_ONCE, rules());
    verify()
        .thenCompose(
            owner -> owner ? tools.deadLetters().send(key, partition, letters) : completedFuture(0))
        .thenAccept(count -> lettersSent(letters.subList(0, count)));
  }

  private synchronized void lettersSent(List<DeadLetter> letters) {
    sendsLetters = false;
    if (letters.isEmpty()) {
      nextLettersMs = tools.lockTimeMs() + RETRY_MS;
    }
    Open now = open;
    if (now != null) {
      now.window.archive(letters);
      var unused = publish(now, false);
      sendLetters();
    }
  }

  private Errors endIfFinal(Errors error) {
    if (StateLink.isFinal(error)) {
      end(error);
    }
    return error;
  }

  synchronized void end(Errors reason) {
    if (ending == Errors.NONE) {
      open = null;
      onEnd.accept(this);
      ending = reason;
      partition.unwatch(watcher);
      alarm.clear();
      counts.locked.add(-countedLocks);
      countedLocks = 0;
      budget.countRuns(countedRuns, 0);
      wakeWaiters();
    }
  }

  private synchronized void wakeWaiters() {
    waiters.forEach(Runnable::run);
  }

  private DeliveryRules rules() {
    return DeliveryRules.of(tools.image().get(), key.groupId());
  }

  private static Errors asClientsKnow(Errors error) {
    return error == Errors.FENCED_LEADER_EPOCH || error == Errors.FENCED_STATE_EPOCH
        ? Errors.NOT_LEADER_OR_FOLLOWER
        : error;
  }
}
