package dev.freshet.compat.delivery;

import static dev.freshet.compat.delivery.RawWorker.ACCEPT;
import static dev.freshet.compat.delivery.RawWorker.RELEASE;

import dev.freshet.compat.harness.BrokerProcess;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.ShareFetchRequestData;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.apache.kafka.common.protocol.Errors;

/**
 * One worker after another, until it is told to stop. Each dies at random while it holds records,
 * or when it meets a poisonous one; all that a broker sees of that is the end of a connection.
 */
final class MortalWorker implements Runnable {
  private static final int POISON_EVERY = 97;
  private static final long PAUSE_NANOS = 10_000_000;

  private final List<BrokerProcess> brokers;
  private final ShareQueue queue;
  private final Ledger ledger;
  private final Random random;
  private final BooleanSupplier goesOn;
  private int brokerIndex;

  MortalWorker(
      List<BrokerProcess> brokers,
      ShareQueue queue,
      Ledger ledger,
      long seed,
      BooleanSupplier goesOn) {
    this.brokers = brokers;
    this.queue = queue;
    this.ledger = ledger;
    this.random = new Random(seed);
    this.goesOn = goesOn;
  }

  @Override
  public void run() {
    while (goesOn.getAsBoolean()) {
      try (var worker = new RawWorker(brokers.get(brokerIndex), queue)) {
        boolean alive = true;
        while (alive && goesOn.getAsBoolean()) {
          alive = work(worker);
        }
      } catch (UncheckedIOException e) {
        tryAnotherBroker();
      }
    }
  }

  private void tryAnotherBroker() {
    brokerIndex = (brokerIndex + 1) % brokers.size();
    LockSupport.parkNanos(PAUSE_NANOS);
  }

  private boolean work(RawWorker worker) {
    int epochBefore = epochLedBy(worker);
    int askedAt = ledger.now();
    ShareFetchRequestData request = worker.fetchRequest().setMaxRecords(1 + random.nextInt(20));
    ShareFetchResponseData answer =
        worker.call(request.setShareAcquireMode((byte) random.nextInt(2)));
    if (answer.errorCode() != 0 || RawWorker.partitionIn(answer).errorCode() != 0) {
      tryAnotherBroker();
      return false;
    }
    int epoch = epochLedBy(worker) == epochBefore ? epochBefore : -1;
    var ranges = RawWorker.partitionIn(answer).acquiredRecords();
    boolean dies = !ranges.isEmpty() && random.nextInt(10) == 0;
    for (var range : ranges) {
      for (long offset = range.firstOffset(); offset <= range.lastOffset(); offset++) {
        ledger.received(offset, range.deliveryCount(), epoch, askedAt);
        dies |= offset % POISON_EVERY == 0;
      }
    }
    LockSupport.parkNanos(random.nextInt(2_000_000)); // The work, during which others fetch.
    Deque<Long> holding = new ArrayDeque<>();
    ranges.forEach(
        at -> LongStream.rangeClosed(at.firstOffset(), at.lastOffset()).forEach(holding::add));
    try {
      for (int index = 0; !dies && index < ranges.size(); index++) {
        long first = ranges.get(index).firstOffset();
        int[] types =
            LongStream.rangeClosed(first, ranges.get(index).lastOffset())
                .mapToInt(offset -> random.nextInt(10) == 0 ? RELEASE : ACCEPT)
                .toArray();
        Arrays.stream(types).forEach(type -> ledger.letGo(holding.remove(), epoch, type == ACCEPT));
        dies = worker.acknowledge(first, first + types.length - 1, types) != Errors.NONE;
        for (int at = 0; !dies && at < types.length; at++) {
          if (types[at] == ACCEPT) {
            ledger.confirmed(first + at);
          }
        }
      }
    } finally {
      holding.forEach(offset -> ledger.letGo(offset, epoch, false));
    }
    return !dies;
  }

  /** The partition's leader epoch if the worker's broker says that it leads, or else -1. */
  private int epochLedBy(RawWorker worker) {
    var asked = new MetadataRequestData.MetadataRequestTopic().setName(queue.topic().name());
    var request = new MetadataRequestData().setAllowAutoTopicCreation(false);
    MetadataResponseData answer;
    try {
      answer = worker.client.call(request.setTopics(List.of(asked)), 12);
    } catch (UncheckedIOException e) {
      return -1; // The records that came before must still be noted.
    }
    return answer.topics().iterator().next().partitions().stream()
        .filter(partition -> partition.leaderId() == brokers.get(brokerIndex).nodeId())
        .mapToInt(partition -> partition.leaderEpoch())
        .findFirst()
        .orElse(-1);
  }
}
