package dev.freshet.server.advice;

import static dev.freshet.server.advice.Wording.count;
import static dev.freshet.server.advice.Wording.percent;

import dev.freshet.server.advice.Report.Finding;
import dev.freshet.server.advice.Report.KeyUse;
import dev.freshet.server.advice.Report.Kind;
import dev.freshet.server.advice.Sample.Part;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Judges how evenly a topic is loaded. Only keyed records can make a partition hot: a producer
 * sticks to one partition with the others for as long as it likes, and evens that out later.
 */
final class Skew {
  private static final int MIN_RECORDS = 100;
  private static final double HOT_PARTITION_FACTOR = 2;
  private static final double HOT_KEY_FACTOR = 4;
  private static final double HOT_KEY_SHARE_OF_PARTITION = 0.05;
  private static final int HOT_KEY_MIN_SEEN = 30;
  private static final double NOTABLE_SHARE = 0.05;
  private static final int FEW_KEYS_PER_PARTITION = 3;

  private final Sample sample;
  private final boolean grown;
  private final double records;
  private final long keyedSeen;
  private final double keyedRecords;
  private final double offsetsEver;
  private final double fewestRecords;

  /** Of the partitions that were read or are empty; the limits may have left others out. */
  private final List<Part> known;

  /** With {@code grown}, the old partitions are known to have had a head start. */
  Skew(Sample sample, boolean grown) {
    this.sample = sample;
    this.grown = grown;
    known = sample.parts().stream().filter(part -> part.seen() > 0 || part.records() == 0).toList();
    records = sample.records();
    keyedSeen = sample.keyedSeen();
    keyedRecords = known.stream().mapToDouble(Part::keyedRecords).sum();
    fewestRecords = sample.parts().stream().mapToDouble(Part::fewestRecords).sum();
    offsetsEver = sample.parts().stream().mapToDouble(part -> part.extent().end()).sum();
  }

  double nullKeyShare() {
    double all = known.stream().mapToDouble(Part::records).sum();
    return keyedSeen == sample.seen() ? 0 : Math.max(0, 1 - keyedRecords / all);
  }

  List<Report.Partition> partitions() {
    List<Report.Partition> rows = new ArrayList<>();
    for (Part part : sample.parts()) {
      List<Sighting> hotKeys = part.sightings().stream().filter(at -> isHot(at, part)).toList();
      boolean hot = isHeavy(part) && (explain(hotKeys, part) || getsTooManyKeys(part));
      rows.add(
          new Report.Partition(
              rows.size(),
              Math.round(part.records()),
              records == 0 ? 0 : part.records() / records,
              part.seen(),
              part.sightings().size(),
              hot,
              hot ? sample.busiest(hotKeys.stream().map(Sighting::key)) : List.of()));
    }
    return rows;
  }

  private boolean isHot(Sighting key, Part part) {
    int others = sample.keys().size() - 1;
    return others > 0
        && key.seen() >= HOT_KEY_MIN_SEEN
        && key.records() >= HOT_KEY_SHARE_OF_PARTITION * part.records()
        && key.records() >= HOT_KEY_FACTOR * (keyedRecords - key.records()) / others;
  }

  private boolean isHeavy(Part part) {
    double share = part.keyedRecords() / keyedRecords;
    return keyedSeen >= MIN_RECORDS
        && outweighs(part.records() / records, sample.partitionCount())
        && outweighs(share, known.size())
        && Chance.ofAtLeast(share, keyedSeen, 1.0 / known.size()) < Chance.NEGLIGIBLE;
  }

  /** Whether these keys make up half of what the partition has beyond the mean of the others. */
  private boolean explain(List<Sighting> hotKeys, Part part) {
    double excess = part.records() - (records - part.records()) / (sample.partitionCount() - 1);
    return hotKeys.stream().mapToDouble(Sighting::records).sum() >= excess / 2;
  }

  /**
   * Whether it has more than a fair hash could have dealt it. That must hold for all it ever got
   * too, since retention and compaction reach the partitions at different times, and also if what
   * was not read is all aborted.
   */
  private boolean getsTooManyKeys(Part part) {
    double share = part.keyedRecords() / keyedRecords;
    return !grown
        && part.keyedRecords() >= part.records() / 2
        && outweighs(part.fewestRecords() / fewestRecords, sample.partitionCount())
        && outweighs(part.extent().end() / offsetsEver, sample.partitionCount())
        && Chance.ofAtLeast(share, sample.keys().size(), 1.0 / known.size()) < Chance.NEGLIGIBLE;
  }

  private static boolean outweighs(double share, int partitions) {
    return partitions > 1 && share >= HOT_PARTITION_FACTOR * (1 - share) / (partitions - 1);
  }

  List<Finding> findings(List<Report.Partition> partitions) {
    List<Finding> findings = new ArrayList<>();
    partitions.stream()
        .filter(Report.Partition::hot)
        .sorted(Comparator.comparingDouble(Report.Partition::share).reversed())
        .limit(Sample.EXAMPLES)
        .forEach(partition -> findings.add(hot(partition)));
    int keys = sample.keys().size();
    long idle = sample.parts().stream().filter(part -> part.records() == 0).count();
    if (!grown
        && keyedSeen >= Math.max(MIN_RECORDS, 20L * keys)
        && nullKeyShare() < 0.5
        && keys < FEW_KEYS_PER_PARTITION * partitions.size()
        && 4 * idle >= partitions.size()) {
      findings.add(
          finding(
              Kind.FEW_KEYS,
              "has only "
                  + count(keys, "distinct key")
                  + " in "
                  + count(keyedSeen, "keyed record")
                  + " read, and "
                  + idle
                  + " of its "
                  + partitions.size()
                  + " partitions hold nothing.",
              "Key by something with many more values than there are partitions. More partitions"
                  + " or consumers will not help."));
    }
    if (sample.seen() >= MIN_RECORDS
        && Math.min(nullKeyShare(), 1 - nullKeyShare()) >= NOTABLE_SHARE) {
      findings.add(
          finding(
              Kind.NULL_KEYS,
              "has no key in "
                  + percent(nullKeyShare())
                  + " of its records, while the rest have one.",
              "Records without a key have no order among themselves, and joins and tables drop"
                  + " them. Find the producer that leaves the key out."));
    }
    return findings;
  }

  private Finding hot(Report.Partition partition) {
    List<KeyUse> keys = partition.hotKeys();
    return finding(
        Kind.HOT_PARTITION,
        "has "
            + percent(partition.share())
            + " of its records in partition "
            + partition.partition()
            + ", where "
            + percent(1.0 / sample.partitionCount())
            + " would be even. "
            + (keys.isEmpty()
                ? "No single key causes that."
                : "Hot keys: " + Wording.shares(keys) + "."),
        keys.isEmpty()
            ? "Look for a producer that names the partition, or has a partitioner of its own."
            : "Use a finer key, or add a suffix to the hot keys if their order does not matter."
                + " More partitions will not spread one key.");
  }

  private Finding finding(Kind kind, String predicate, String advice) {
    return new Finding(kind, List.of(sample.topic()), sample.topic() + " " + predicate, advice);
  }
}
