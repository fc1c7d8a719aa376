package dev.freshet.storage.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.cleanup.Compactor;
import dev.freshet.storage.cleanup.Pacer;
import dev.freshet.storage.cleanup.Retention;
import dev.freshet.storage.codec.Codec;
import dev.freshet.storage.disk.DiskAction;
import dev.freshet.storage.log.AppendResult;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.Origin;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;

/** Does to one open log what a broker would, and tells its model what was promised. */
final class LogDriver {
  /** Producers with lower ids are only idempotent. */
  private static final int FIRST_TRANSACTIONAL = 2;

  private static final int PRODUCERS = 5;

  final Log log;
  final LogModel model;
  private final World world;
  private final Random random;
  private final Compactor compactor;

  LogDriver(Log log, LogModel model, World world) {
    this.log = log;
    this.model = model;
    this.world = world;
    random = world.random;
    compactor = new Compactor(log, world.decompressors);
  }

  void append() throws IOException {
    Sent.Sender sender =
        random.nextBoolean()
            ? Sent.Sender.NONE
            : model.nextSender(random.nextInt(FIRST_TRANSACTIONAL), random.nextInt(20) == 0);
    store(nextBatch(Sent.Kind.PLAIN, sender));
  }

  void appendInTransaction() throws IOException {
    long producerId = random.nextInt(FIRST_TRANSACTIONAL, PRODUCERS);
    Sent sent = nextBatch(Sent.Kind.TRANSACTIONAL, model.nextSender(producerId, false));
    if (!model.isInTransaction(producerId)) {
      assertThat(log.append(sent.toBatch(), Origin.CLIENT, world.leaderEpoch, world.nowMs()))
          .isEqualTo(new AppendResult.Unverified());
    }
    store(sent);
  }

  /** Writes a marker, also for a producer that has no open transaction, as a coordinator may. */
  void endTransaction() throws IOException {
    Sent.Sender sender =
        model.nextSender(random.nextInt(FIRST_TRANSACTIONAL, PRODUCERS), random.nextBoolean());
    boolean commit = random.nextBoolean();
    Row row =
        Row.marker(model.endOffset(), world.nowMs(), sender.producerId(), sender.epoch(), commit);
    Sent.Kind kind = commit ? Sent.Kind.COMMIT : Sent.Kind.ABORT;
    store(new Sent(kind, List.of(row), Codec.NONE, sender, world.leaderEpoch, world.nowMs()));
  }

  private void store(Sent sent) throws IOException {
    AppendResult result;
    try {
      result = submit(sent);
    } catch (IOException e) {
      model.failed.add(sent);
      throw e;
    }
    requireStored(result, sent);
    model.batches.add(sent);
  }

  private Sent nextBatch(Sent.Kind kind, Sent.Sender sender) {
    List<Row> rows = new ArrayList<>();
    for (int left = 1 + random.nextInt(4); left > 0; left--) {
      String value = random.nextLong() + "x".repeat(random.nextInt(30));
      rows.add(
          new Row(
              model.endOffset() + rows.size(),
              world.nowMs() - random.nextInt(200),
              "key" + random.nextInt(world.keyCount),
              random.nextInt(5) == 0 ? null : value));
    }
    Codec codec =
        random.nextBoolean() ? Codec.NONE : Choices.oneOf(random, List.of(Codec.values()));
    return new Sent(kind, rows, codec, sender, world.leaderEpoch, world.nowMs());
  }

  private AppendResult submit(Sent sent) throws IOException {
    RecordBatch batch = sent.toBatch();
    Origin origin = sent.isMarker() ? Origin.COORDINATOR : Origin.CLIENT;
    if (!model.isInTransaction(sent.sender().producerId())) {
      origin = origin.verifiedAt(model.endOffset());
    }
    AppendResult result =
        random.nextBoolean()
            ? log.tryAppend(batch, origin, world.leaderEpoch, world.nowMs())
            : null;
    return result != null ? result : log.append(batch, origin, world.leaderEpoch, world.nowMs());
  }

  private static void requireStored(AppendResult result, Sent sent) {
    if (!(result instanceof AppendResult.Stored stored)
        || stored.baseOffset() != sent.baseOffset()) {
      throw new AssertionError(sent + " was answered with " + result);
    }
  }

  /** Sends again a batch of each producer, which must get its first offset. */
  void retry() throws IOException {
    for (int producerId = 0; producerId < PRODUCERS; producerId++) {
      List<Sent> retriable = model.retriableBy(producerId);
      if (!retriable.isEmpty()) {
        Sent sent = Choices.oneOf(random, retriable);
        requireStored(submit(sent), sent);
      }
    }
  }

  void sync() throws IOException {
    long appendedOffset = model.endOffset();
    whileAppending(() -> log.setHighWatermark(log.sync()));
    model.syncedUpTo(appendedOffset);
  }

  /** As a topic does whose {@code flush.messages} is large. */
  void commitUnsynced() {
    log.setHighWatermark(log.end());
  }

  void checkpoint() throws IOException {
    long appendedOffset = model.endOffset();
    whileAppending(log::checkpoint);
    model.syncedUpTo(appendedOffset);
  }

  /** Lets records arrive during the syncs of an action, as they do from other threads. */
  private void whileAppending(DiskAction action) throws IOException {
    AtomicBoolean busy = new AtomicBoolean();
    world.disk.observe(
        operation -> {
          if (operation.isSync() && random.nextInt(5) == 0 && busy.compareAndSet(false, true)) {
            appendOrFail();
            busy.set(false);
          }
        });
    try {
      action.run();
    } finally {
      world.disk.observe(operation -> {});
    }
  }

  private void appendOrFail() {
    try {
      if (random.nextBoolean()) {
        append();
      } else {
        endTransaction();
      }
    } catch (IOException e) {
      Choices.note("  an append meanwhile failed: " + e);
    }
  }

  /** Asks for records to be deleted from the front; the next checkpoints make that firm. */
  void advanceStart() throws IOException {
    long committed = log.highWatermark().offset();
    long offset = Math.min(committed, log.startOffset() + random.nextInt(30));
    model.askedStartOffset = Math.max(model.askedStartOffset, offset);
    log.advanceStartOffset(offset);
  }

  void retain() throws IOException {
    Retention retention =
        switch (random.nextInt(3)) {
          case 0 -> Retention.UNLIMITED;
          case 1 -> new Retention(random.nextInt(4000), -1);
          default -> new Retention(-1, random.nextInt(6000));
        };
    try {
      if (retention.applyTo(log, world.nowMs()) > 0) {
        long firstOffset = log.segments().all().get(0).baseOffset();
        model.firmStartOffset = Math.max(model.firmStartOffset, firstOffset);
      }
    } finally {
      requireExpired(retention, log.startOffset());
      model.askedStartOffset = Math.max(model.askedStartOffset, log.startOffset());
    }
  }

  private void requireExpired(Retention retention, long startOffset) {
    assertThat(startOffset).isLessThanOrEqualTo(log.highWatermark().offset());
    if (retention.maxBytes() >= 0 || model.compaction != null) {
      return; // The model knows neither sizes nor which records compaction has just removed.
    }
    for (Sent batch : model.batches) {
      for (Row row : batch.rows()) {
        if (row.offset() >= model.askedStartOffset && row.offset() < startOffset) {
          assertThat(retention.maxAgeMs())
              .as("age limit under which %s was deleted", row)
              .isBetween(0L, world.nowMs() - row.timestamp() - 1);
        }
      }
    }
  }

  void compact() throws IOException {
    if (model.compaction != null) {
      long keyMapBytes = random.nextBoolean() ? random.nextInt(400) : 10_000;
      Pacer meanwhile =
          sizeBytes -> {
            if (random.nextInt(30) == 0) {
              append();
            }
          };
      compactor.compactIfDue(model.compaction, keyMapBytes, meanwhile, world.nowMs());
    }
  }

  void audit() throws IOException {
    new LogAudit(log, model, world.decompressors).check(random, world.nowMs());
  }

  /**
   * Checks a log that was just opened.
   *
   * @param cacheSurvived whether even what was not synced must be there
   */
  void auditRecovery(boolean cacheSurvived) throws IOException {
    if (cacheSurvived) {
      model.syncedUpTo(model.endOffset());
    }
    LogAudit audit = new LogAudit(log, model, world.decompressors);
    model.settle(audit.found(), log.end().offset());
    audit.check(random, world.nowMs());
    retry();
  }
}
