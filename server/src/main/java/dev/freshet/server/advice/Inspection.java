package dev.freshet.server.advice;

import dev.freshet.server.advice.Report.Finding;
import dev.freshet.server.advice.Report.KeyUse;
import dev.freshet.server.advice.Report.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Samples topics, and judges each by itself and every two as partners in a join. */
public final class Inspection {
  public static final int MAX_TOPICS = 20;

  /**
   * What one inspection may read, in equal parts for its topics. Batches are read whole, so the
   * last call to the source for a topic may pass the limit on bytes.
   */
  public record Limits(int records, long bytes) {
    public static final Limits DEFAULT = new Limits(200_000, 128L << 20);
  }

  private final List<Finding> findings = new ArrayList<>();

  private Inspection() {}

  /**
   * Blocks while it reads.
   *
   * @param names from 1 to {@link #MAX_TOPICS} topics
   * @param compare whether they are meant to be co-partitioned
   */
  public static Report run(KeySource source, List<String> names, Limits limits, boolean compare)
      throws IOException {
    List<String> distinct = names.stream().distinct().toList();
    if (distinct.isEmpty() || distinct.size() > MAX_TOPICS) {
      throw new IllegalArgumentException("An inspection takes 1 to " + MAX_TOPICS + " topics.");
    }
    var each = new Limits(limits.records() / distinct.size(), limits.bytes() / distinct.size());
    List<Sample> samples = new ArrayList<>();
    for (String name : distinct) {
      samples.add(Sampler.sample(source, name, each));
    }
    return new Inspection().judge(samples, compare);
  }

  private Report judge(List<Sample> samples, boolean compare) {
    List<Authorship> authors = samples.stream().map(Authorship::of).toList();
    List<Report.Topic> topics = new ArrayList<>();
    List<Report.Pair> pairs = new ArrayList<>();
    for (int right = 0; right < samples.size(); right++) {
      topics.add(judge(samples.get(right), authors.get(right)));
      for (int left = 0; compare && left < right; left++) {
        var both =
            new CoPartitioning(
                samples.get(left), authors.get(left), samples.get(right), authors.get(right));
        Report.Pair pair = both.compare();
        pairs.add(pair);
        if (Boolean.FALSE.equals(pair.coPartitioned())) {
          findings.add(both.finding(pair));
        }
      }
    }
    return new Report(
        samples.stream().mapToLong(Sample::seen).sum(),
        samples.stream().mapToLong(Sample::bytesRead).sum(),
        findings,
        topics,
        pairs);
  }

  private Report.Topic judge(Sample sample, Authorship authorship) {
    var skew = new Skew(sample, authorship.hasGrown());
    List<Report.Partition> partitions = skew.partitions();
    findings.addAll(skew.findings(partitions));
    if (authorship.hasSeveralPartitioners()) {
      findings.add(
          new Finding(
              Kind.MIXED_PARTITIONERS,
              List.of(sample.topic()),
              sample.topic()
                  + " was written with several partitioners: "
                  + authorship.describe()
                  + ".",
              CoPartitioning.ONE_PARTITIONER));
    }
    List<Key> split =
        sample.keys().entrySet().stream()
            .filter(key -> key.getValue().size() > 1)
            .map(Map.Entry::getKey)
            .toList();
    List<KeyUse> examples = sample.busiest(split.stream());
    if (!split.isEmpty()) {
      findings.add(splitKeys(sample, authorship, split.size(), examples.get(0)));
    }
    return new Report.Topic(
        sample.topic(),
        Math.round(sample.records()),
        sample.seen(),
        sample.bytesRead(),
        sample.whole(),
        sample.keys().size(),
        skew.nullKeyShare(),
        authorship.verdict(),
        authorship.writers(),
        partitions,
        sample.busiest(sample.keys().keySet().stream()),
        split.size(),
        examples);
  }

  private static Finding splitKeys(Sample sample, Authorship authorship, int keys, KeyUse example) {
    String advice;
    if (authorship.hasSeveralPartitioners()) {
      advice = "The partitioners disagree about these keys. Use only one.";
    } else if (authorship.hasGrown()) {
      advice =
          "Partitions were added after these keys were written. Have consumers finish the older"
              + " records first, or copy the topic into a new one. Compaction never removes a key's old"
              + " value from another partition.";
    } else {
      advice =
          "Look for added partitions, and for a producer that names the partition or ignores keys.";
    }
    return new Finding(
        Kind.SPLIT_KEYS,
        List.of(sample.topic()),
        sample.topic()
            + " has "
            + Wording.count(keys, "key")
            + " in more than one partition, such as "
            + Wording.quoted(example.key())
            + " in "
            + example.partitions()
            + ". Records of such a key have lost their order.",
        advice);
  }
}
