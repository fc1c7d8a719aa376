package dev.freshet.server.advice;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What an inspection found. Shares run from 0 to 1, and are estimates unless a topic was read
 * whole. Keys are printable text: other bytes are written {@code \xNN}, and long keys are cut.
 */
public record Report(
    long recordsRead,
    long bytesRead,
    List<Finding> findings,
    List<Topic> topics,
    List<Pair> pairs) {

  /** Something that is wrong, and what to do about it. */
  public record Finding(Kind kind, List<String> topics, String message, String advice) {}

  public enum Kind {
    HOT_PARTITION,
    FEW_KEYS,
    NULL_KEYS,
    MIXED_PARTITIONERS,
    SPLIT_KEYS,
    UNEQUAL_PARTITION_COUNTS,
    NOT_CO_PARTITIONED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /**
   * One topic.
   *
   * @param records how many committed records it holds
   * @param distinctKeys those in the sample, as with {@code splitKeys}
   * @param partitioner one of {@link Partitioner}'s names, {@code mixed} or {@code unknown}
   */
  public record Topic(
      String name,
      long records,
      long recordsRead,
      long bytesRead,
      boolean readWhole,
      int distinctKeys,
      double nullKeyShare,
      String partitioner,
      List<Writer> writers,
      List<Partition> partitions,
      List<KeyUse> topKeys,
      int splitKeys,
      List<KeyUse> splitKeyExamples) {}

  public record Partition(
      int partition,
      long records,
      double share,
      long recordsRead,
      int distinctKeys,
      boolean hot,
      List<KeyUse> hotKeys) {}

  /** A key, its share of the topic's records, and the first few partitions that hold it. */
  public record KeyUse(String key, double share, List<Integer> partitions) {}

  /** A share of the keys lies where this partitioner puts it, given this many partitions. */
  public record Writer(Partitioner partitioner, String clients, int partitionCount, double share) {}

  /**
   * Two topics, compared.
   *
   * @param coPartitioned null if the samples do not tell
   * @param sharedKeys how many keys were seen in both
   * @param misplacedKeys how many of those lie in different partitions
   */
  public record Pair(
      String left,
      String right,
      @Nullable Boolean coPartitioned,
      int sharedKeys,
      int misplacedKeys,
      List<Mismatch> examples) {}

  /**
   * Where a key lies in each topic; unless {@code seenInBoth}, where the right one would put it.
   */
  public record Mismatch(String key, List<Integer> left, List<Integer> right, boolean seenInBoth) {}
}
