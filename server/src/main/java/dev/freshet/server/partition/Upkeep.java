package dev.freshet.server.partition;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.MetadataListener;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.HeapBudget;
import dev.freshet.server.runtime.RareLog;
import dev.freshet.server.runtime.SerialExecutor;
import dev.freshet.server.runtime.WorkerPool;
import dev.freshet.storage.disk.DiskAction;
import dev.freshet.storage.folder.LogStore;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.ProducerBudget;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.apache.kafka.common.Uuid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The periodic work on logs: checkpoints, retention, compaction, expiry of producers, and removal
 * of deleted topics. Each kind runs on a thread apart from the I/O pool, so it holds up no request,
 * and never twice at once.
 */
public final class Upkeep implements MetadataListener, AutoCloseable {
  private static final long HEAP_CHECK_MS = 30_000;
  private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);
  private static final int KINDS_OF_WORK = 7;

  private final Partitions partitions;
  private final LogStore store;
  private final Controller controller;
  private final Clock clock;
  private final Cleaner cleaner;
  private final RareLog warnings;
  private final WorkerPool threads;
  private final Executor purging;
  private volatile boolean closed;

  /** Makes the upkeep of a broker; {@code requestCount} lets compaction give way to clients. */
  public Upkeep(
      Partitions partitions,
      LogStore store,
      Controller controller,
      PartitionTools tools,
      LongSupplier requestCount,
      Consumer<Throwable> onFatal) {
    this.partitions = partitions;
    this.store = store;
    this.controller = controller;
    clock = tools.clock();
    cleaner = new Cleaner(tools, requestCount, this::config);
    warnings = new RareLog(LOG, clock);
    threads = new WorkerPool("freshet-upkeep", KINDS_OF_WORK, onFatal);
    purging = new SerialExecutor(threads);
  }

  public void start() {
    BrokerConfig config = config();
    ProducerBudget producers = store.producerBudget();
    producers.reviewOn(threads);
    controller.heap().whenTight(producers::shrinkIfOverdrawn);
    producers.shareHeapWith(new RestOfHeap(controller.heap()));
    long checkpointMs = config.get(BrokerSettings.LOG_FLUSH_OFFSET_CHECKPOINT_INTERVAL_MS);
    long retentionMs = config.get(BrokerSettings.LOG_RETENTION_CHECK_INTERVAL_MS);
    long expiryMs = config.get(BrokerSettings.PRODUCER_ID_EXPIRATION_CHECK_INTERVAL_MS);
    long initialMs = config.get(BrokerSettings.LOG_INITIAL_TASK_DELAY_MS);
    if (!controller.image().deletedTopicIds().isEmpty()) {
      purgeLeftOvers();
    }
    repeat(checkpointMs, () -> checkpointMs, this::checkpoint);
    repeat(Math.min(initialMs, retentionMs), () -> retentionMs, this::applyRetention);
    repeat(expiryMs, () -> expiryMs, this::expireProducers);
    repeat(HEAP_CHECK_MS, () -> HEAP_CHECK_MS, this::relieveHeap);
    if (config.get(BrokerSettings.LOG_CLEANER_ENABLE)) {
      LongSupplier backoffMs = () -> config().get(BrokerSettings.LOG_CLEANER_BACKOFF_MS);
      repeat(backoffMs.getAsLong(), backoffMs, this::compact);
    }
  }

  /** Must follow {@link Partitions} among the listeners. */
  @Override
  public void onChange(MetadataImage next, List<TopicImage> changed, List<TopicImage> deleted) {
    if (partitions.takeLeftOvers() || !deleted.isEmpty()) {
      purgeSoon(deleted.stream().map(TopicImage::id).toList());
    }
  }

  /** Removes the files of replicas that are gone, then lets the record of a deletion go. */
  @SuppressWarnings(
      "FutureReturnValueIgnored") // A record that stays is found by the next checkpoint.
  private void purgeSoon(Collection<Uuid> topicIds) {
    purging.execute(
        () ->
            attempt(
                "remove deleted topics",
                () -> {
                  store.purge();
                  if (!topicIds.isEmpty()) {
                    controller.forgetDeletedTopics(topicIds);
                  }
                }));
  }

  private void repeat(long delayMs, LongSupplier nextDelayMs, Runnable work) {
    clock.schedule(
        Math.max(1, delayMs),
        () ->
            threads.execute(
                () -> {
                  work.run();
                  if (!closed) {
                    repeat(nextDelayMs.getAsLong(), nextDelayMs, work);
                  }
                }));
  }

  private void checkpoint() {
    forEachOnline("checkpoint", partition -> partition.log().checkpoint());
    attempt("write checkpoints", store::writeCheckpoints);
    store.files().closeUnused(); // Or every segment that is kept would stay open, up to the limit.
    purgeLeftOvers();
  }

  /** Takes up deletions that a crash or a failure left unfinished. */
  private void purgeLeftOvers() {
    Set<Uuid> leftOver = controller.image().deletedTopicIds();
    purgeSoon(leftOver);
  }

  private void applyRetention() {
    forEachOnline(
        "apply retention to",
        partition -> {
          Log log = partition.log();
          // Producers stamp records with real time, wherever a test has put the clock.
          int deleted =
              partition.settings().retention().applyTo(log, clock.wallMs() - clock.aheadMs());
          if (deleted > 0) {
            LOG.info(
                "Deleted {} segments of {}; it now starts at offset {}",
                deleted,
                log.id().name(),
                log.startOffset());
          }
          log.rollIfOlderThan(Long.MAX_VALUE, clock.wallMs());
        });
  }

  private void expireProducers() {
    long idleSinceMs = clock.wallMs() - config().get(BrokerSettings.PRODUCER_ID_EXPIRATION_MS);
    forEachOnline(
        "expire producers of", partition -> partition.log().producers().expire(idleSinceMs));
    store.producerBudget().recount();
  }

  private void relieveHeap() {
    if (!controller.heap().admits(HeapBudget.Step.IDLE_PRODUCER)) {
      store.producerBudget().expireIdle(clock.wallMs());
    }
  }

  private void compact() {
    cleaner.forgetIdle();
    forEachOnline("compact", cleaner::compactIfDue);
  }

  private record RestOfHeap(HeapBudget heap) implements ProducerBudget.Neighbours {
    @Override
    public void add(long bytes) {
      heap.addProducers(bytes);
    }

    @Override
    public long roomBytes() {
      return heap.roomBytes(HeapBudget.Step.PRODUCER);
    }
  }

  private interface PartitionWork {
    void run(Partition partition) throws IOException;
  }

  private void forEachOnline(String verb, PartitionWork work) {
    for (Partition partition : partitions.all()) {
      Log log = partition.log();
      try {
        if (!closed && log.isOnline()) {
          work.run(partition);
        }
      } catch (IOException e) {
        if (!closed && log.isOnline()) {
          warn(verb + " " + log.id().name(), e);
        }
      }
    }
  }

  private void attempt(String what, DiskAction action) {
    try {
      action.run();
    } catch (IOException e) {
      warn(what, e);
    }
  }

  private void warn(String what, IOException cause) {
    warnings.warn("Cannot " + what + ", and will try again: " + cause.getMessage());
  }

  private BrokerConfig config() {
    return controller.image().brokerConfig();
  }

  /** Abandons a compaction that is under way, and waits for the other work. */
  @Override
  public void close() {
    closed = true;
    cleaner.stop();
    threads.close();
  }
}
