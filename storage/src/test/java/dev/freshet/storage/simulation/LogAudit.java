package dev.freshet.storage.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogReader;
import dev.freshet.storage.segment.LogSlice;
import dev.freshet.storage.segment.ReadLimit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/** Reads all of a log, and holds it against its model. */
final class LogAudit {
  private final Log log;
  private final LogModel model;
  private final Decompressors decompressors;
  private final LogReader reader;
  private final NavigableMap<Long, Row> found = new TreeMap<>();

  LogAudit(Log log, LogModel model, Decompressors decompressors) throws IOException {
    this.log = log;
    this.model = model;
    this.decompressors = decompressors;
    reader = new LogReader(log, decompressors);
    reader.forEachRecord(
        log.end().offset(),
        (batch, record) -> {
          require(found.isEmpty() || found.lastKey() < record.offset(), "out of order", record);
          found.put(record.offset(), Row.of(batch, record));
        });
  }

  Map<Long, Row> found() {
    return found;
  }

  void check(Random random, long nowMs) throws IOException {
    assertThat(log.end().offset()).as("end of %s", model.id).isEqualTo(model.endOffset());
    assertThat(log.startOffset())
        .as("start of %s", model.id)
        .isBetween(model.firmStartOffset, model.askedStartOffset);
    Transactions transactions = new Transactions(model.batches);
    checkRecords(transactions, nowMs);
    checkCommittedReads(transactions, random);
    checkCleanPart();
    checkLargestTimestamp();
    List<Row> rows = List.copyOf(found.values());
    for (int i = 0; i < 4 && !rows.isEmpty(); i++) {
      checkLookUpByTime(Choices.oneOf(random, rows).timestamp() + random.nextInt(2));
      checkLookUpByOffset(random.nextLong(log.startOffset(), log.end().offset()));
    }
  }

  /** Walks backwards, so that it knows of each record what came later for its key. */
  private void checkRecords(Transactions transactions, long nowMs) {
    Set<String> superseded = new HashSet<>();
    Set<String> erased = new HashSet<>();
    int matched = 0;
    for (int index = model.batches.size() - 1; index >= 0; index--) {
      Sent batch = model.batches.get(index);
      for (int delta = batch.rows().size() - 1; delta >= 0; delta--) {
        Row row = batch.rows().get(delta);
        boolean latest = transactions.isCommitted(row.offset()) && superseded.add(row.key());
        if (found.containsKey(row.offset())) {
          matched++;
          checkPresent(row, batch);
          require(!erased.contains(row.key()), "outlived its tombstone", row);
        } else if (row.offset() >= model.askedStartOffset) {
          checkAbsent(row, transactions);
          if (latest) {
            checkExpired(row, batch, nowMs);
            erased.add(row.key());
          }
        }
      }
    }
    assertThat(found.size()).as("records of %s that were written", model.id).isEqualTo(matched);
  }

  private void checkAbsent(Row row, Transactions transactions) {
    require(model.compaction != null && row.offset() < log.stableEnd().offset(), "lost", row);
    require(
        transactions.endedBy(row.offset()).stream().noneMatch(found::containsKey),
        "gone before its data",
        row);
    model.compactedAway.set((int) row.offset());
  }

  /** The latest record of a key may go only if it is a tombstone or marker that had its time. */
  private void checkExpired(Row row, Sent batch, long nowMs) {
    require(row.value() == null || batch.isMarker(), "lost", row);
    require(nowMs >= batch.sentMs() + model.compaction.tombstoneMs(), "gone too early", row);
  }

  private void checkCommittedReads(Transactions transactions, Random random) throws IOException {
    long stableOffset = transactions.stableOffset(log.highWatermark().offset());
    assertThat(log.stableEnd().offset())
        .as("last stable offset of %s", model.id)
        .isEqualTo(stableOffset);
    long fromOffset = log.startOffset() + (random.nextBoolean() ? 0 : random.nextInt(50));
    List<Row> expected = new ArrayList<>();
    for (Row row : found.tailMap(fromOffset).values()) {
      if (row.offset() < stableOffset && !row.isMarker() && !transactions.isAborted(row.offset())) {
        expected.add(row);
      }
    }
    assertThat(CommittedReader.read(log, decompressors, fromOffset, 1 << random.nextInt(5, 14)))
        .as("committed records of %s", model.id)
        .isEqualTo(expected);
  }

  private void checkPresent(Row row, Sent batch) {
    require(row.equals(found.get(row.offset())), "changed", row);
    require(!model.compactedAway.get((int) row.offset()), "back after compaction", row);
    require(
        row.offset() < model.askedStartOffset
            || log.epochs().epochAt(row.offset()) == batch.leaderEpoch(),
        "in another leader epoch",
        row);
  }

  private void checkCleanPart() {
    Set<String> keys = new HashSet<>();
    for (Row row : found.headMap(log.marks().cleanedOffset()).values()) {
      require(keys.add(row.key()), "not alone with its key in the clean part", row);
    }
  }

  private void checkLargestTimestamp() throws IOException {
    long largest = found.values().stream().mapToLong(Row::timestamp).max().orElse(0);
    assertThat(offsetOf(reader.withMaxTimestamp()))
        .as("largest timestamp of %s", model.id)
        .isEqualTo(firstAtOrAfter(largest));
  }

  private void checkLookUpByTime(long timestamp) throws IOException {
    assertThat(offsetOf(reader.firstAtOrAfter(timestamp)))
        .as("offset of time %d in %s", timestamp, model.id)
        .isEqualTo(firstAtOrAfter(timestamp));
  }

  private long firstAtOrAfter(long timestamp) {
    return found.values().stream()
        .filter(row -> row.timestamp() >= timestamp)
        .mapToLong(Row::offset)
        .findFirst()
        .orElse(-1);
  }

  private void checkLookUpByOffset(long offset) throws IOException {
    try (LogSlice slice = reader.slice(offset, log.end(), new ReadLimit(1, true))) {
      require(slice != null, "not readable", offset);
      RecordBatch batch = new RecordBatch(slice.copy());
      Long next = found.ceilingKey(offset);
      require(batch.hasValidChecksum() && batch.lastOffset() >= offset, "misread", offset);
      require(next == null || batch.baseOffset() <= next, "skipped by a read", next);
    }
  }

  private static long offsetOf(LogReader.Found match) {
    return match == null ? -1 : match.offset();
  }

  private void require(boolean condition, String otherwise, Object what) {
    if (!condition) {
      throw new AssertionError(what + " of " + model.id + " is " + otherwise);
    }
  }
}
