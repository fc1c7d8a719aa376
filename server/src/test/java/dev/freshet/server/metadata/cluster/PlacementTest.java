package dev.freshet.server.metadata.cluster;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.metadata.PartitionImage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlacementTest {
  @ParameterizedTest
  @CsvSource({
    "3, 0, 3, 1, 12", "3, 0, 2, 30, 1", "4, 0, 3, 40, 1", "5, 0, 3, 1, 50", "5, 0, 2, 10, 3",
    "6, 3, 3, 60, 1", "6, 3, 3, 1, 60", "6, 2, 3, 12, 5", "9, 3, 2, 9, 7", "7, 0, 1, 14, 2"
  })
  void replicasAndLeadersAreSpreadEvenlyAndOverRacks(
      int brokers, int racks, int replicas, int topics, int partitions) {
    var cluster = new TestCluster(1, Map.of());
    for (int id = 1; racks > 0 && id <= brokers; id++) {
      cluster.machine(id).ownSettings.put("broker.rack", "rack-" + (id - 1) * racks / brokers);
    }
    cluster.start(brokers);
    List<PartitionImage> all = new ArrayList<>();
    for (int i = 0; i < topics; i++) {
      all.addAll(cluster.create("topic-" + i, partitions, replicas).partitions());
    }

    assertEven(all.stream().map(PartitionImage::leader), brokers, 1);
    assertEven(all.stream().flatMap(partition -> partition.replicas().stream()), brokers, 2);
    for (PartitionImage partition : all) {
      assertThat(partition.replicas()).hasSize(replicas).doesNotHaveDuplicates();
      assertThat(
              partition.replicas().stream().map(id -> cluster.image().broker(id).rack()).distinct())
          .hasSize(racks == 0 ? 1 : Math.min(racks, replicas));
    }
  }

  @Test
  void aLostBrokersPartitionsGoToAllTheOthers() {
    var cluster = TestCluster.of(3);
    for (int i = 0; i < 24; i++) {
      cluster.create("topic-" + i, 1, 3);
    }

    cluster.machine(1).killAndAwaitFence();

    assertEven(
        cluster.image().topics().stream().map(topic -> topic.partitions().get(0).leader()), 2, 0);
  }

  @Test
  void aNewBrokerGetsTheNextTopicsAndOneThatIsDownOnlyWhatNeedsIt() {
    var cluster = TestCluster.of(2);
    cluster.create("first", 10, 1);
    cluster.machine(3).start();
    assertThat(cluster.create("second", 1, 1).partitions().get(0).replicas()).containsExactly(3);

    cluster.machine(3).killAndAwaitFence();

    assertThat(cluster.create("pairs", 6, 2).partitions())
        .noneMatch(partition -> partition.replicas().contains(3));
    assertThat(cluster.create("triples", 6, 3).partitions())
        .allMatch(partition -> partition.replicas().get(2) == 3 && partition.isr().size() == 2);
    var onlyThere = List.of(new NewTopic("there", -1, -1, List.of(List.of(3)), Map.of()));
    assertThat(cluster.finish(cluster.controller().createTopics(onlyThere, false)).get(0).error())
        .isEqualTo(Errors.INVALID_REPLICA_ASSIGNMENT);
  }

  private static void assertEven(Stream<Integer> nodeIds, int brokers, long slack) {
    Map<Integer, Long> counts = nodeIds.collect(groupingBy(id -> id, counting()));
    assertThat(counts).hasSize(brokers);
    assertThat(Collections.max(counts.values()) - Collections.min(counts.values()))
        .as("the spread of %s", counts)
        .isLessThanOrEqualTo(slack);
  }
}
