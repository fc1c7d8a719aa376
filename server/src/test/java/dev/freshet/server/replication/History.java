package dev.freshet.server.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.partition.Partition;
import dev.freshet.storage.batch.Batches;
import dev.freshet.storage.log.Log;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** All that anyone has seen of one partition, and what must then stay true. */
final class History {
  /** A record; a null value deletes its key. */
  record Entry(String key, String value) {}

  private final String topic;
  private final NavigableMap<Long, Entry> committed = new TreeMap<>();
  private final Map<Integer, Long> leaderByEpoch = new HashMap<>();
  private final NavigableMap<Integer, Long> endOffsetByEpoch = new TreeMap<>();
  private final Map<Log, Long> checkedUpTo = new HashMap<>();
  private final List<String> violations = new ArrayList<>();

  History(String topic) {
    this.topic = topic;
  }

  int committedCount() {
    return committed.size();
  }

  /** A producer was told of the record, or a replica has it below its high watermark. */
  void committed(long offset, Entry entry) {
    Entry known = committed.putIfAbsent(offset, entry);
    if (known != null && !known.equals(entry)) {
      violations.add("offset " + offset + " was committed as " + known + " and as " + entry);
    }
  }

  /** A leader has told a client where the log ends. */
  void shownEnd(int leaderEpoch, long offset) {
    if (endOffsetByEpoch.headMap(leaderEpoch, false).values().stream()
        .anyMatch(end -> end > offset)) {
      violations.add("the end offset fell to " + offset + " in epoch " + leaderEpoch);
    }
    endOffsetByEpoch.merge(leaderEpoch, offset, Math::max);
  }

  /** Looks at whatever is new in a replica. */
  void observe(Node node, Partition replica) throws IOException {
    if (replica.role() == Partition.Role.LEADER) {
      long life = node.member.epoch();
      if (leaderByEpoch.computeIfAbsent(replica.leaderEpoch(), epoch -> life) != life) {
        violations.add("epoch " + replica.leaderEpoch() + " has two leaders");
      }
    }
    Log log = replica.log();
    long endOffset = log.highWatermark().offset();
    if (log.isOnline() && endOffset > checkedUpTo.getOrDefault(log, 0L)) {
      read(replica, endOffset).forEach(this::committed);
      checkedUpTo.put(log, endOffset);
    }
    assertThat(violations).as(topic).isEmpty();
  }

  /** Once all is quiet: a replica has every committed record that cleanup may not have taken. */
  void requireWhole(Partition replica) throws IOException {
    Log log = replica.log();
    NavigableMap<Long, Entry> held = read(replica, log.end().offset());
    if (replica.settings().compaction() == null) {
      assertThat(held).as(topic).isEqualTo(committed.tailMap(log.startOffset()));
    } else {
      assertThat(latestValues(held)).as(topic).isEqualTo(latestValues(committed));
    }
    assertThat(log.end().offset()).as(topic).isEqualTo(committed.lastKey() + 1);
  }

  private static Map<String, String> latestValues(NavigableMap<Long, Entry> records) {
    Map<String, String> values = new TreeMap<>();
    records.values().forEach(entry -> values.compute(entry.key(), (key, old) -> entry.value()));
    return values;
  }

  static NavigableMap<Long, Entry> read(Partition replica, long endOffset) throws IOException {
    NavigableMap<Long, Entry> records = new TreeMap<>();
    replica
        .reader()
        .forEachRecord(
            endOffset,
            (batch, record) -> {
              if (!batch.isControl()) {
                records.put(
                    record.offset(),
                    new Entry(Batches.text(record.key()), Batches.text(record.value())));
              }
            });
    return records;
  }
}
