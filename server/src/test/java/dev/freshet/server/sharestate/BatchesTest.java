package dev.freshet.server.sharestate;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares the batches with a model that keeps a state for each record. */
final class BatchesTest {
  private static final int RECORDS = 40;

  static IntStream seeds() {
    return IntStream.range(0, 20);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theyAreTheFewestThatGiveEachRecordItsLatestState(int seed) {
    var random = new Random(seed);
    var batches = new Batches();
    var ranks = new int[RECORDS]; // Ten for each delivery, plus the state's code; 0 if untouched.
    for (int step = 0; step < 200; step++) {
      int first = random.nextInt(RECORDS);
      int last = Math.min(RECORDS - 1, first + random.nextInt(12));
      int rank = 10 * (1 + random.nextInt(3)) + 2 * random.nextInt(3);
      if (random.nextInt(10) == 0) {
        batches.dropBelow(first);
        Arrays.fill(ranks, 0, first, 0);
      } else {
        batches.add(batch(first, last, rank));
        IntStream.rangeClosed(first, last).forEach(at -> ranks[at] = Math.max(ranks[at], rank));
      }

      assertThat(batches.toList()).isEqualTo(runsOf(ranks));
    }
  }

  private static List<StateBatch> runsOf(int[] ranks) {
    List<StateBatch> runs = new ArrayList<>();
    int first = 0;
    for (int at = 0; at < ranks.length; at++) {
      if (at + 1 == ranks.length || ranks[at + 1] != ranks[at]) {
        if (ranks[at] > 0) {
          runs.add(batch(first, at, ranks[at]));
        }
        first = at + 1;
      }
    }
    return runs;
  }

  private static StateBatch batch(int first, int last, int rank) {
    return new StateBatch(first, last, DeliveryState.forCode((byte) (rank % 10)), rank / 10);
  }
}
