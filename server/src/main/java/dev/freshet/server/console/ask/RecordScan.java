package dev.freshet.server.console.ask;

import dev.freshet.server.console.ask.ReadRecords.Answer;
import dev.freshet.server.console.ask.ReadRecords.Range;
import dev.freshet.server.partition.Partition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;

/**
 * Answers one {@link ReadRecords} by merging its partitions. It ends at the limit or when its
 * budget is used up, having always made some progress.
 */
final class RecordScan {
  private static final long BUDGET_BYTES = 32 * 1024 * 1024;
  private static final long BUDGET_NANOS = 1_000_000_000;

  private final ReadRecords asked;
  private final LocalBroker node;
  private final Sieve sieve;
  private final Set<Lane> lanes = new LinkedHashSet<>();
  private final Set<Integer> failed = new HashSet<>();
  private final Queue<Lane> due =
      new PriorityQueue<>(
          Comparator.comparingLong(Lane::rank).thenComparing(lane -> !lane.isReady()));

  RecordScan(ReadRecords asked, LocalBroker node) {
    this.asked = asked;
    this.node = node;
    sieve = new Sieve(asked.key(), asked.text());
  }

  Answer run() {
    asked.ranges().forEach(this::open);
    long startNanos = System.nanoTime();
    boolean spent = false;
    List<ShownRecord> records = new ArrayList<>();
    while (records.size() < asked.limit() && !due.isEmpty()) {
      Lane lane = due.remove();
      if (lane.isReady()) {
        records.add(lane.take());
        enqueue(lane);
      } else if (!spent) {
        advance(lane, asked.limit() - records.size());
        spent = sieve.bytes() >= BUDGET_BYTES || System.nanoTime() - startNanos >= BUDGET_NANOS;
      }
    }
    records.removeIf(record -> failed.contains(record.partition()));
    return new Answer(
        records, lanes.stream().map(Lane::rest).toList(), sieve.records(), sieve.bytes());
  }

  private void open(Range range) {
    Partition partition = Led.find(node, asked.topicId(), range.partition());
    if (partition == null) {
      return;
    }
    try {
      Lane lane = new Lane(asked, partition, range);
      lanes.add(lane);
      enqueue(lane);
    } catch (IOException offline) {
      // It has no rest in the answer, which tells the asker.
    }
  }

  private void advance(Lane lane, int room) {
    try {
      lane.advance(node.decompressors(), sieve, room);
      enqueue(lane);
    } catch (IOException offline) {
      lanes.remove(lane);
      failed.add(lane.rest().partition());
    }
  }

  private void enqueue(Lane lane) {
    if (!lane.isDone()) {
      due.add(lane);
    }
  }
}
