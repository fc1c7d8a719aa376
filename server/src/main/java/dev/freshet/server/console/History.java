package dev.freshet.server.console;

import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Traffic and lag during the last hour, oldest first. Immutable. To stay within its bounds it joins
 * neighbouring samples, the old ones sooner than the new.
 */
record History(List<Sample> samples) {
  static final History EMPTY = new History(List.of());
  static final long KEPT_MS = 3_600_000;
  static final int MAX_SAMPLES = 240;

  /** About 12 bytes each. */
  static final long MAX_VALUES = 1_000_000;

  /** What a map's entry weighs, in values. */
  private static final int ENTRY_VALUES = 8;

  private static final long RECENT_MS = 60_000;

  /**
   * The traffic of a span of time, and the lag at its end.
   *
   * @param traffic by topic, of those that had any
   * @param lags by group and topic
   */
  record Sample(
      long wallMs,
      long spanMs,
      Map<String, Traffic> traffic,
      Map<String, Map<String, Lags>> lags,
      long lagValues) {
    static Sample of(Snapshot snapshot, MetadataImage image) {
      Map<String, Traffic> traffic = new HashMap<>();
      for (TopicImage topic : image.topics()) {
        Traffic added = snapshot.addedTo(topic);
        if (!added.equals(Traffic.NONE)) {
          traffic.put(topic.name(), added);
        }
      }
      Map<String, Map<String, Lags>> lags = new HashMap<>();
      long values = 0;
      for (GroupState group : snapshot.groups().values()) {
        lags.put(group.id(), group.lags());
        values += ENTRY_VALUES;
        for (Lags each : group.lags().values()) {
          values += ENTRY_VALUES + each.size();
        }
      }
      return new Sample(snapshot.wallMs(), snapshot.spanMs(), traffic, lags, values);
    }

    Map<String, Lags> lagsOf(String groupId) {
      return lags.getOrDefault(groupId, Map.of());
    }

    private long values() {
      return lagValues + (long) ENTRY_VALUES * traffic.size();
    }

    private Sample absorb(Sample earlier) {
      Map<String, Traffic> both = new HashMap<>(traffic);
      earlier.traffic.forEach((topic, added) -> both.merge(topic, added, Traffic::plus));
      return new Sample(wallMs, spanMs + earlier.spanMs, both, lags, lagValues);
    }
  }

  /** Rates for a chart. Each is that of the span which ends at its time. */
  record Throughput(
      List<Long> timesMs, List<Double> recordsPerSecond, @Nullable List<Double> bytesPerSecond) {}

  History with(Sample sample) {
    List<Sample> kept = new ArrayList<>(samples);
    // The second test is for a clock that was set back.
    kept.removeIf(old -> old.wallMs < sample.wallMs - KEPT_MS || old.wallMs >= sample.wallMs);
    kept.add(sample);
    while (kept.size() > MAX_SAMPLES
        || (kept.size() > 1 && kept.stream().mapToLong(Sample::values).sum() > MAX_VALUES)) {
      int index = leastMissed(kept, sample.wallMs);
      Sample dropped = kept.remove(index);
      kept.set(index, kept.get(index).absorb(dropped));
    }
    return new History(List.copyOf(kept));
  }

  private static int leastMissed(List<Sample> kept, long nowMs) {
    return IntStream.range(0, kept.size() - 1)
        .boxed()
        .min(
            Comparator.comparingDouble(
                index ->
                    (double) (kept.get(index).spanMs + kept.get(index + 1).spanMs)
                        / (nowMs - kept.get(index).wallMs + RECENT_MS)))
        .orElseThrow();
  }

  /** Of the topics that pass a test, together. */
  Throughput throughput(Predicate<String> counts, boolean withBytes) {
    Map<String, Boolean> verdicts = new HashMap<>();
    List<Long> times = new ArrayList<>();
    List<Double> records = new ArrayList<>();
    List<Double> bytes = new ArrayList<>();
    for (Sample sample : samples) {
      if (sample.spanMs > 0) {
        Traffic sum =
            sample.traffic.entrySet().stream()
                .filter(each -> verdicts.computeIfAbsent(each.getKey(), counts::test))
                .map(Map.Entry::getValue)
                .reduce(Traffic.NONE, Traffic::plus);
        times.add(sample.wallMs);
        records.add(Traffic.perSecond(sum.records(), sample.spanMs));
        bytes.add(Traffic.perSecond(sum.bytes(), sample.spanMs));
      }
    }
    return new Throughput(times, records, withBytes ? bytes : null);
  }

  /** The newest sample that is not after a time. */
  Optional<Sample> at(long wallMs) {
    return samples.stream().filter(each -> each.wallMs <= wallMs).reduce((older, newer) -> newer);
  }
}
