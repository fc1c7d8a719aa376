package dev.freshet.server.group.assignor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.assignor.Cohort.Subscriber;
import dev.freshet.server.group.record.PartitionId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Properties of the assignors over seeded histories of members and topics. */
final class AssignorTest {
  private final Map<String, List<AssignableTopic>> subscriptions = new TreeMap<>();
  private Map<String, Set<PartitionId>> targets = Map.of();

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 100));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void uniformEvensOutEqualSubscriptionsWithTheFewestMoves(int seed) {
    var random = new Random(seed);
    List<AssignableTopic> topics = topics(1 + random.nextInt(4), () -> 1 + random.nextInt(30));
    int total = topics.stream().mapToInt(AssignableTopic::partitionCount).sum();
    for (int step = 0; step < 20; step++) {
      churn(random, () -> topics);
      Map<String, Set<PartitionId>> before = targets;
      List<Integer> had =
          subscriptions.keySet().stream()
              .map(id -> target(id).size())
              .sorted(Comparator.reverseOrder())
              .toList();

      assign(Assignor.UNIFORM);

      int each = total / had.size();
      int keepable =
          IntStream.range(0, had.size())
              .map(i -> Math.min(had.get(i), each + (i < total % had.size() ? 1 : 0)))
              .sum();
      long kept =
          subscriptions.keySet().stream()
              .flatMap(
                  id -> target(id).stream().filter(before.getOrDefault(id, Set.of())::contains))
              .count();
      assertThat(subscriptions.keySet())
          .allSatisfy(id -> assertThat(target(id)).hasSizeBetween(each, each + 1));
      assertThat(kept).isEqualTo(keepable);
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void uniformLeavesNoMoveThatWouldEvenOutDifferingSubscriptionsAndThenStaysPut(int seed) {
    var random = new Random(seed);
    List<AssignableTopic> topics = topics(6, () -> 1 + random.nextInt(40));
    for (int step = 0; step < 20; step++) {
      churn(random, () -> topics.stream().filter(topic -> random.nextInt(3) == 0).toList());

      assign(Assignor.UNIFORM);

      for (String giver : subscriptions.keySet()) {
        subscriptions.forEach(
            (taker, wanted) -> {
              if (target(taker).size() + 2 <= target(giver).size()) {
                assertThat(target(giver)).noneMatch(partition -> includes(wanted, partition));
              }
            });
      }
      Map<String, Set<PartitionId>> before = targets;
      assign(Assignor.UNIFORM);
      assertThat(targets).isEqualTo(before);
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void rangeGivesAMemberTheSameEvenRunOfCoPartitionedTopics(int seed) {
    var random = new Random(seed);
    int count = 1 + random.nextInt(30);
    List<AssignableTopic> joined = topics(3, () -> count);
    List<AssignableTopic> more = new ArrayList<>(joined);
    more.add(new AssignableTopic(new Uuid(9, 9), 7));
    for (int step = 0; step < 10; step++) {
      churn(random, () -> random.nextBoolean() ? joined : more);

      assign(Assignor.RANGE);

      for (String id : subscriptions.keySet()) {
        Map<Uuid, List<Integer>> runs = PartitionId.byTopic(target(id));
        List<Integer> run = runs.getOrDefault(joined.get(0).id(), List.of());
        assertThat(joined).allMatch(topic -> runs.getOrDefault(topic.id(), List.of()).equals(run));
        assertThat(run)
            .hasSizeBetween(count / subscriptions.size(), count / subscriptions.size() + 1);
        assertThat(run).allMatch(index -> index - run.get(0) < run.size());
      }
    }
  }

  @Test
  void rangeFollowsInstanceIdsAndNotMemberIds() {
    List<AssignableTopic> topics = topics(1, () -> 5);
    var other = new Subscriber("m", "second", Set.of());
    var before =
        Assignor.RANGE.assign(
            List.of(new Cohort(topics, List.of(new Subscriber("a", "first", Set.of()), other))));
    var after =
        Assignor.RANGE.assign(
            List.of(new Cohort(topics, List.of(other, new Subscriber("z", "first", Set.of())))));

    assertThat(after.get("z")).isEqualTo(before.get("a")).hasSize(3);
  }

  @Test
  void uniformMendsTargetsThatOverlapAfterACrash() {
    List<AssignableTopic> topics = topics(1, () -> 2);
    subscriptions.putAll(Map.of("a", topics, "b", topics));
    Set<PartitionId> first = Set.of(new PartitionId(topics.get(0).id(), 0));
    targets = Map.of("a", first, "b", first);

    assign(Assignor.UNIFORM);

    assertThat(target("a")).isEqualTo(first);
  }

  /** Members times topics, or members times partitions, would be a billion steps. */
  @ParameterizedTest
  @EnumSource
  @Timeout(60)
  void largeGroupsTakeNoQuadraticTime(Assignor assignor) {
    int size = 30_000;
    List<AssignableTopic> topics = topics(size, () -> 2);
    List<Subscriber> alike = new ArrayList<>();
    List<Cohort> differing = new ArrayList<>();
    var shared = new AssignableTopic(new Uuid(9, 9), size);
    for (int i = 0; i < size; i++) {
      alike.add(new Subscriber("m" + i, null, Set.of()));
      differing.add(new Cohort(List.of(shared, topics.get(i)), List.of(alike.get(i))));
    }

    assertThat(
            assignor.assign(List.of(new Cohort(topics, alike))).values().stream()
                .mapToInt(Set::size)
                .sum())
        .isEqualTo(2 * size);
    assertThat(assignor.assign(differing).values()).allMatch(target -> target.size() == 3);
  }

  private void churn(Random random, Supplier<List<AssignableTopic>> subscription) {
    subscriptions.keySet().removeIf(id -> random.nextInt(5) == 0);
    for (int joins = 1 + random.nextInt(3); joins > 0; joins--) {
      subscriptions.put("m" + random.nextInt(20), subscription.get());
    }
  }

  /** Assigns, and checks that each subscribed partition went to exactly one of its subscribers. */
  private void assign(Assignor assignor) {
    Map<List<AssignableTopic>, Cohort> cohorts = new LinkedHashMap<>();
    subscriptions.forEach(
        (id, topics) ->
            cohorts
                .computeIfAbsent(topics, key -> new Cohort(key, new ArrayList<>()))
                .members()
                .add(new Subscriber(id, null, target(id))));
    targets = assignor.assign(List.copyOf(cohorts.values()));

    int subscribed =
        subscriptions.values().stream()
            .flatMap(List::stream)
            .distinct()
            .mapToInt(AssignableTopic::partitionCount)
            .sum();
    assertThat(targets.values().stream().flatMap(Set::stream))
        .doesNotHaveDuplicates()
        .hasSize(subscribed);
    targets.forEach(
        (id, target) ->
            assertThat(target).allMatch(partition -> includes(subscriptions.get(id), partition)));
  }

  private Set<PartitionId> target(String id) {
    return targets.getOrDefault(id, Set.of());
  }

  private static boolean includes(List<AssignableTopic> topics, PartitionId partition) {
    return topics.stream()
        .anyMatch(
            topic ->
                topic.id().equals(partition.topicId())
                    && partition.index() < topic.partitionCount());
  }

  private static List<AssignableTopic> topics(int count, IntSupplier partitionCount) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                new AssignableTopic(
                    new Uuid(i * 0x9E3779B97F4A7C15L, 1), partitionCount.getAsInt()))
        .toList();
  }
}
