package dev.freshet.server.advice;

import static dev.freshet.server.advice.Wording.count;

import dev.freshet.server.advice.Report.Finding;
import dev.freshet.server.advice.Report.Kind;
import dev.freshet.server.advice.Report.Mismatch;
import dev.freshet.server.advice.Report.Pair;
import dev.freshet.server.advice.Report.Writer;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/** Whether two topics keep equal keys in equal partitions, as a join needs. */
record CoPartitioning(Sample left, Authorship ofLeft, Sample right, Authorship ofRight) {
  static final String ONE_PARTITIONER =
      "Give all producers one partitioner: partitioner=murmur2_random makes librdkafka agree with"
          + " Java, and partitioner=fnv1a_random with sarama.";

  /** With fewer keys in common, their agreement could be luck. */
  private static final int CONVINCING_KEYS = 20;

  Pair compare() {
    List<Key> shared =
        left.keys().keySet().stream()
            .filter(key -> key.length() > 0 && right.keys().containsKey(key))
            .toList();
    List<Key> misplaced = shared.stream().filter(this::isMisplaced).sorted().toList();
    List<Mismatch> examples =
        misplaced.isEmpty()
            ? predictedMismatches()
            : misplaced.stream()
                .limit(Sample.EXAMPLES)
                .map(
                    key ->
                        new Mismatch(
                            key.text(),
                            left.shownPartitionsOf(key),
                            right.shownPartitionsOf(key),
                            true))
                .toList();
    Boolean verdict = null;
    if (!hasEqualCounts() || !examples.isEmpty()) {
      verdict = false;
    } else if (left.partitionCount() == 1 || shared.size() >= CONVINCING_KEYS || haveOneWriter()) {
      verdict = true;
    }
    return new Pair(
        left.topic(), right.topic(), verdict, shared.size(), misplaced.size(), examples);
  }

  /** A key that is split in both topics alike still misses some of its partners. */
  private boolean isMisplaced(Key key) {
    List<Integer> partitions = left.partitionsOf(key);
    return partitions.size() > 1 || !partitions.equals(right.partitionsOf(key));
  }

  /** Samples of large topics may share no key, and yet show that their writers disagree. */
  private List<Mismatch> predictedMismatches() {
    Writer writer = ofRight.sole();
    if (writer == null || ofLeft.sole() == null || haveOneWriter()) {
      return List.of();
    }
    Function<Key, List<Integer>> there =
        key -> List.of(writer.partitioner().partitionOf(key, writer.partitionCount()));
    return left.keys().keySet().stream()
        .filter(key -> !left.partitionsOf(key).equals(there.apply(key)))
        .sorted()
        .limit(Sample.EXAMPLES)
        .map(key -> new Mismatch(key.text(), left.shownPartitionsOf(key), there.apply(key), false))
        .toList();
  }

  private boolean hasEqualCounts() {
    return left.partitionCount() == right.partitionCount();
  }

  private boolean haveOneWriter() {
    Writer one = ofLeft.sole();
    Writer other = ofRight.sole();
    return one != null
        && other != null
        && one.partitioner() == other.partitioner()
        && one.partitionCount() == other.partitionCount();
  }

  /** Says why a pair is not co-partitioned. */
  Finding finding(Pair pair) {
    List<String> topics = List.of(left.topic(), right.topic());
    String opening = left.topic() + " and " + right.topic() + " are not co-partitioned: ";
    if (!hasEqualCounts()) {
      return new Finding(
          Kind.UNEQUAL_PARTITION_COUNTS,
          topics,
          opening
              + "they have "
              + left.partitionCount()
              + " and "
              + right.partitionCount()
              + " partitions.",
          "Copy one into a new topic with as many partitions as the other, or repartition it before"
              + " the join. Adding partitions does not move the records that are there.");
    }
    String evidence =
        pair.misplacedKeys() == 0
            ? "their producers place keys differently."
            : String.format(
                Locale.ROOT,
                "%,d of %s seen in both lie in different partitions.",
                pair.misplacedKeys(),
                count(pair.sharedKeys(), "key"));
    long partitioners =
        Stream.of(ofLeft, ofRight)
            .flatMap(of -> of.writers().stream())
            .map(Writer::partitioner)
            .distinct()
            .count();
    boolean onlyGrown = partitioners == 1 && (ofLeft.hasGrown() || ofRight.hasGrown());
    return new Finding(
        Kind.NOT_CO_PARTITIONED,
        topics,
        opening + evidence + writtenBy(left, ofLeft) + writtenBy(right, ofRight),
        "A join of them misses matches without any error. "
            + (onlyGrown ? "Partitions were added after keys were written." : ONE_PARTITIONER)
            + " Records that are already misplaced must be copied into a new topic, or"
            + " repartitioned before the join.");
  }

  private static String writtenBy(Sample sample, Authorship authorship) {
    return authorship.writers().isEmpty()
        ? ""
        : " " + sample.topic() + " was written with " + authorship.describe() + ".";
  }
}
