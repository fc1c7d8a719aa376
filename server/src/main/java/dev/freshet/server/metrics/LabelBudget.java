package dev.freshet.server.metrics;

/**
 * Bounds the series of a metric that has a label for partitions. A topic is shown by partition, or
 * else as one sum, or else within the sum of all others. One thread owns it.
 */
final class LabelBudget {
  static final int MAX_PARTITIONS = 5_000;
  private static final int MAX_SUMS = 2_000;

  /** No topic can have this name. */
  static final String OTHERS = "(other)";

  private static final String ALL = "all";

  /** How much of a topic the labels tell. */
  enum Detail {
    PARTITIONS,
    TOPIC,
    NONE;

    String name(String topicOrGroup) {
      return this == NONE ? OTHERS : topicOrGroup;
    }

    String partition(int index) {
      return this == PARTITIONS ? Integer.toString(index) : ALL;
    }
  }

  private int partitionsLeft = MAX_PARTITIONS;
  private int sumsLeft = MAX_SUMS;

  Detail take(int partitions) {
    if (partitions <= partitionsLeft) {
      partitionsLeft -= partitions;
      return Detail.PARTITIONS;
    }
    if (sumsLeft > 0) {
      sumsLeft--;
      return Detail.TOPIC;
    }
    return Detail.NONE;
  }
}
