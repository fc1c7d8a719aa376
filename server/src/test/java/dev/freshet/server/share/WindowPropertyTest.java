package dev.freshet.server.share;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random histories of one window, with stale reads, expiry, compaction, a moving log start and
 * crashes, beside a model that keeps each record by itself.
 */
class WindowPropertyTest {
  private static final int STEPS = 600;

  private static final class Fate {
    Holder holder;
    long lockEndMs;
    int deliveries;
    boolean finished;
    boolean owedALetter;
  }

  private final TreeMap<Long, Fate> records = new TreeMap<>();
  private final List<LogBatch> log = new ArrayList<>();
  private final MemoryStates store = new MemoryStates();
  private final List<Holder> members =
      Stream.of("a", "b", "c").map(id -> new Holder("User:x", "g", id)).toList();
  private Window window = new Window(0, List.of());
  private Random random;
  private DeliveryRules rules;
  private long nowMs;
  private long logStart;
  private long logEnd;
  private long staleOffset;

  static LongStream seeds() {
    return LongStream.range(0, 60);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyRecordIsFinishedAndNoneIsHeldTwiceOrReturnsAfterwards(long seed) {
    random = new Random(seed);
    rules =
        new DeliveryRules(
            100,
            2 + random.nextInt(6),
            10 + random.nextInt(60),
            true,
            false,
            "",
            seed % 2 == 0 ? "" : "dlq",
            false);

    for (int step = 0; step < STEPS; step++) {
      Holder member = members.get(random.nextInt(members.size()));
      switch (random.nextInt(20)) {
        case 0, 1, 2 -> append();
        case 3, 4, 5, 6, 7, 8 -> acquire(member);
        case 9 -> pass(random.nextInt(80));
        case 10 -> leave(member);
        case 11 -> disturb();
        case 12 -> sendLetters();
        default -> acknowledge(member);
      }
      storeAndCompare();
    }
    for (int round = 0; window.startOffset() < logEnd; round++) {
      assertThat(round).as("rounds to drain").isLessThan(20_000);
      acquire(members.get(0));
      pass(rules.lockMs());
      sendLetters();
      storeAndCompare();
    }

    assertThat(records.values()).isNotEmpty().allMatch(fate -> fate.finished);
    assertThat(records.tailMap(logStart).values()).noneMatch(fate -> fate.owedALetter);
  }

  private void append() {
    long first = logEnd + (random.nextInt(8) == 0 ? random.nextInt(100) : 0);
    var batch = new LogBatch(first, first + random.nextInt(12), random.nextInt(6) > 0);
    log.add(batch);
    logEnd = batch.lastOffset() + 1;
    for (long offset = first; batch.deliverable() && offset < logEnd; offset++) {
      records.put(offset, new Fate());
    }
  }

  private void acquire(Holder member) {
    var demand = new Demand(1 + random.nextInt(30), random.nextInt(20), random.nextBoolean());
    Stretch next = window.next(demand.maxRecords(), rules);
    if (next == null) {
      return;
    }
    long from = random.nextInt(5) == 0 ? staleOffset : next.firstOffset();
    staleOffset = next.firstOffset();
    var read =
        log.stream()
            .filter(each -> each.lastOffset() >= from)
            .limit(1 + random.nextInt(8))
            .toList();
    List<Acquired> ranges = window.acquire(member, from, read, demand, rules, nowMs);
    if (demand.exact()) {
      assertThat(ranges.stream().mapToInt(Acquired::size).sum())
          .isLessThanOrEqualTo(demand.maxRecords());
    }
    if (random.nextInt(10) == 0) {
      window.takeBack(member, ranges);
      return;
    }
    assertThat(window.handOver(member, ranges, rules, nowMs)).isTrue();
    for (Acquired range : ranges) {
      // Only the end of a batch may lie past the limit.
      assertThat(range.lastOffset() - window.startOffset())
          .isLessThan(rules.maxLocks() + 12 + (range.deliveryCount() > 1 ? 100 : 0));
      for (long offset = range.firstOffset(); offset <= range.lastOffset(); offset++) {
        Fate fate = records.get(offset);
        assertThat(fate != null && fate.holder == null && !fate.finished).as("%d", offset).isTrue();
        assertThat(range.deliveryCount()).isEqualTo(++fate.deliveries);
        fate.holder = member;
        fate.lockEndMs = nowMs + rules.lockMs();
      }
    }
  }

  private void acknowledge(Holder member) {
    List<Long> held =
        records.keySet().stream().filter(at -> member.equals(records.get(at).holder)).toList();
    if (held.isEmpty()) {
      return;
    }
    long first = held.get(random.nextBoolean() ? 0 : random.nextInt(held.size()));
    long last = first + random.nextInt(8);
    Acknowledgement.Type type = List.of(Acknowledgement.Type.values()).get(random.nextInt(5));
    boolean holdsAll = LongStream.rangeClosed(first, last).allMatch(held::contains);

    var one = List.of(new Acknowledgement(first, last, type));
    assertThat(window.acknowledge(member, one, rules, nowMs).error() == Errors.NONE)
        .isEqualTo(holdsAll);

    for (long offset = first; holdsAll && offset <= last; offset++) {
      Fate fate = records.get(offset);
      switch (type) {
        case RENEW -> fate.lockEndMs = nowMs + rules.lockMs();
        case RELEASE -> release(fate);
        case REJECT -> giveUp(fate);
        default -> finish(fate);
      }
    }
  }

  private void pass(long ms) {
    nowMs += ms;
    window.expire(rules, nowMs);
    records.values().stream()
        .filter(fate -> fate.holder != null && fate.lockEndMs <= nowMs)
        .forEach(this::release);
  }

  private void leave(Holder member) {
    window.releaseAll(member, rules);
    records.values().stream().filter(fate -> member.equals(fate.holder)).forEach(this::release);
  }

  private void disturb() {
    int kind = random.nextInt(4);
    if (kind == 0) {
      logStart = Math.min(logEnd, Math.max(logStart, window.startOffset() + random.nextInt(10)));
      window.followLogStart(logStart);
      records.headMap(logStart).values().forEach(this::finish);
    } else if (kind == 1 && log.size() > 1) {
      compact(random.nextInt(log.size() - 1));
    } else {
      window = new Window(store.startOffset, kind == 2 ? store.batches() : window.snapshot());
      staleOffset = window.startOffset();
      for (Fate fate : records.values()) {
        fate.deliveries -= fate.holder == null ? 0 : 1; // A lock is not stored.
        fate.holder = null;
      }
    }
  }

  private void compact(int index) {
    LogBatch batch = log.get(index);
    var own = records.subMap(batch.firstOffset(), batch.lastOffset() + 1).values();
    if (own.stream().allMatch(fate -> fate.holder == null)) {
      log.remove(index);
      own.forEach(this::finish);
    }
  }

  private void release(Fate fate) {
    fate.holder = null;
    if (fate.deliveries >= rules.deliveryLimit()) {
      giveUp(fate);
    }
  }

  private void giveUp(Fate fate) {
    finish(fate);
    fate.owedALetter = !rules.deadLetterTopic().isEmpty();
  }

  private void sendLetters() {
    List<DeadLetter> letters = window.deadLetters(1 + random.nextInt(10), rules);
    for (DeadLetter letter : letters) {
      assertThat(records.get(letter.offset()).owedALetter).isTrue();
      records.get(letter.offset()).owedALetter = false;
    }
    window.archive(letters);
  }

  private void finish(Fate fate) {
    fate.holder = null;
    fate.finished = true;
  }

  private void storeAndCompare() {
    store.store(window.startOffset(), window.takeChanges());
    assertThat(window.lockedCount())
        .isEqualTo(records.values().stream().filter(fate -> fate.holder != null).count());
    assertThat(window.doneCount())
        .isEqualTo(store.byOffset.values().stream().filter(at -> Run.isDone(at.state())).count());
    assertThat(records.headMap(window.startOffset()).values().stream().allMatch(at -> at.finished))
        .as("all below the start are finished")
        .isTrue();
  }
}
