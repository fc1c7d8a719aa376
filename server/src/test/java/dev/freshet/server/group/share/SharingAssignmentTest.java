package dev.freshet.server.group.share;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.record.PartitionId;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

final class SharingAssignmentTest {
  static IntStream seeds() {
    return IntStream.range(0, 30);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void isEvenAndKeepsStillWhileMembersAndPartitionsComeAndGo(int seed) {
    var random = new Random(seed);
    Map<String, Set<PartitionId>> shares = new TreeMap<>();
    for (int step = 0; step < 30; step++) {
      shares.keySet().removeIf(member -> random.nextInt(4) == 0);
      for (int joins = 1 + random.nextInt(5); joins > 0; joins--) {
        shares.putIfAbsent("m" + random.nextInt(100), Set.of());
      }
      List<PartitionId> partitions = partitions(1 + random.nextInt(seed + 1));

      shares = new TreeMap<>(SharingAssignment.of(shares, partitions));

      var sizes = shares.values().stream().mapToInt(Set::size).summaryStatistics();
      assertThat(sizes.getMin()).isPositive().isGreaterThanOrEqualTo(sizes.getMax() - 1);
      long seats = (long) Math.ceil((double) shares.size() / partitions.size());
      for (PartitionId partition : partitions) {
        assertThat(shares.values().stream().filter(share -> share.contains(partition)).count())
            .isEqualTo(seats);
      }
      assertThat(sizes.getSum()).isEqualTo(seats * partitions.size());
      assertThat(SharingAssignment.of(shares, partitions)).isEqualTo(shares);
    }
  }

  @Test
  void aNewMemberTakesOnlyItsOwnShareFromTheOthers() {
    var two = SharingAssignment.of(Map.of("a", Set.of(), "b", Set.of()), partitions(6));
    var joined = new TreeMap<>(two);
    joined.put("c", Set.of());

    var three = SharingAssignment.of(joined, partitions(6));

    assertThat(three.get("a")).hasSize(2).isSubsetOf(two.get("a"));
    assertThat(three.get("b")).hasSize(2).isSubsetOf(two.get("b"));
  }

  private static List<PartitionId> partitions(int count) {
    return IntStream.range(0, count)
        .mapToObj(index -> new PartitionId(Uuid.ONE_UUID, index))
        .toList();
  }
}
