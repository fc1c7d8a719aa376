package dev.freshet.server.advice;

import dev.freshet.server.advice.Report.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which partitioners put a topic's keys where they are. Any hash is right about some keys by luck,
 * so the one that explains the most is taken, and the others must explain what it leaves.
 *
 * @param writers the one with the most keys first
 */
record Authorship(List<Writer> writers, int partitionCount) {
  private static final int MAX_WRITERS = 6;
  private static final int MAX_EARLIER_COUNT = 4096;

  /** How many keys every earlier partition count is tried on. */
  private static final int TRIAL_KEYS = 500;

  /** Enough to name a partitioner that is right about every key, which is no finding by itself. */
  private static final double UNLIKELY = 1e-4;

  private static final double NEARLY_ALL = 0.98;

  private record Guess(Partitioner partitioner, int count) {
    boolean fits(Sighting at) {
      return at.partition() < count && partitioner.partitionOf(at.key(), count) == at.partition();
    }

    long hits(List<Sighting> sightings) {
      return sightings.stream().filter(this::fits).count();
    }

    double luck(List<Sighting> sightings) {
      long trials = sightings.stream().filter(at -> at.partition() < count).count();
      return trials == 0
          ? 1
          : Chance.ofAtLeast((double) hits(sightings) / trials, trials, 1.0 / count);
    }
  }

  static Authorship of(Sample sample) {
    int count = sample.partitionCount();
    List<Sighting> all = sample.sightings().filter(at -> at.key().length() > 0).toList();
    List<Sighting> left = all;
    List<Writer> writers = new ArrayList<>();
    while (count > 1 && !left.isEmpty() && writers.size() < MAX_WRITERS) {
      Guess best = bestGuess(left, count, writers.isEmpty());
      if (best == null) {
        break;
      }
      double share = (double) best.hits(left) / all.size();
      writers.add(
          new Writer(best.partitioner(), best.partitioner().clients(), best.count(), share));
      left = left.stream().filter(at -> !best.fits(at)).toList();
    }
    return new Authorship(List.copyOf(writers), count);
  }

  private static @Nullable Guess bestGuess(List<Sighting> left, int count, boolean first) {
    int step = (left.size() + TRIAL_KEYS - 1) / TRIAL_KEYS;
    List<Sighting> trial =
        IntStream.iterate(0, at -> at < left.size(), at -> at + step).mapToObj(left::get).toList();
    Guess best = null;
    long mostHits = 0;
    for (int tried = count; tried > 1; tried = Math.min(tried - 1, MAX_EARLIER_COUNT)) {
      for (Partitioner partitioner : Partitioner.values()) {
        var guess = new Guess(partitioner, tried);
        if (tried < count && guess.luck(trial) >= UNLIKELY) {
          continue;
        }
        long hits = guess.hits(left);
        boolean flawless = first && tried == count && hits == left.size();
        if (hits > mostHits && guess.luck(left) < (flawless ? UNLIKELY : Chance.NEGLIGIBLE)) {
          best = guess;
          mostHits = hits;
        }
      }
    }
    return best;
  }

  String verdict() {
    if (writers.isEmpty()) {
      return "unknown";
    }
    boolean explained = writers.stream().mapToDouble(Writer::share).sum() >= NEARLY_ALL;
    return explained && !hasSeveralPartitioners()
        ? writers.get(0).partitioner().toString()
        : "mixed";
  }

  boolean hasSeveralPartitioners() {
    return writers.stream().map(Writer::partitioner).distinct().count() > 1;
  }

  /** Whether some keys were placed when the topic had fewer partitions. */
  boolean hasGrown() {
    return writers.stream().anyMatch(writer -> writer.partitionCount() < partitionCount);
  }

  /** The writer of nearly all keys, if there is one. */
  @Nullable Writer sole() {
    return writers.size() == 1 && writers.get(0).share() >= NEARLY_ALL ? writers.get(0) : null;
  }

  String describe() {
    return Wording.list(
        writers,
        writer ->
            writer.partitioner()
                + " ("
                + writer.clients()
                + ")"
                + (writer.partitionCount() < partitionCount
                    ? " over " + writer.partitionCount() + " partitions"
                    : ""));
  }
}
