package dev.freshet.server.group.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.record.TaskId;
import dev.freshet.server.group.record.Tasks;
import dev.freshet.server.group.streams.StickyAssignment.Candidate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Subtopology "0" has state, and "1" has none. */
class StickyAssignmentTest {
  private final Map<String, String> processes = new LinkedHashMap<>();
  private final Map<String, Map<TaskId, Long>> offsets = new HashMap<>();
  private List<TaskId> tasks;
  private int standbys;
  private Map<String, Tasks> assigned = Map.of();

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 50));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyAssignmentIsCompleteBalancedAndSticky(int seed) {
    var random = new Random(seed);
    for (int round = 0; round < 30; round++) {
      if (round % 10 == 0) {
        useTasks(1 + random.nextInt(30), random.nextInt(10));
        standbys = random.nextInt(3);
      }
      if (processes.size() > 1 && random.nextInt(3) == 0) {
        processes.remove(List.copyOf(processes.keySet()).get(random.nextInt(processes.size())));
      } else {
        processes.put("thread-" + round, "process-" + random.nextInt(5));
        offsets.put(
            "thread-" + round, Map.of(new TaskId("0", random.nextInt(40)), random.nextLong()));
      }
      Map<String, Tasks> before = assigned;
      assign();
      assertRules();
      assigned.forEach(
          (id, now) -> {
            Set<TaskId> had = new HashSet<>(before.getOrDefault(id, Tasks.NONE).active());
            had.retainAll(tasks);
            assertThat(had.containsAll(now.active()) || now.active().containsAll(had))
                .as("%s only sheds or only gains: %s, %s", id, had, now)
                .isTrue();
          });

      Map<String, Tasks> once = assigned;
      assign();
      assigned.forEach((id, now) -> assertThat(now.active()).isEqualTo(once.get(id).active()));
    }
  }

  @Test
  void eachSubtopologyIsSpreadAndSoAreTheTasksOverProcesses() {
    useTasks(2, 2);
    IntStream.range(0, 4).forEach(i -> processes.put("a" + i, "a"));
    assign();
    IntStream.range(0, 4).forEach(i -> processes.put("b" + i, "b"));
    assign();
    assertThat(activeIn("b")).hasSize(2);

    processes.clear();
    useTasks(8, 2);
    processes.put("first", "first");
    assign();
    processes.put("second", "second");
    assign();
    assertThat(TaskId.bySubtopology(activeIn("second")))
        .isEqualTo(Map.of("0", List.of(4, 5, 6, 7), "1", List.of(1)));
  }

  @Test
  void aLostProcessesTasksGoWhereTheirStandbysWere() {
    useTasks(6, 0);
    standbys = 1;
    Stream.of("a", "b", "c").forEach(id -> processes.put(id, id));
    assign();
    Map<String, Tasks> before = assigned;
    assertThat(before.values()).allMatch(each -> each.standby().size() == 2);

    processes.remove("c");
    assign();

    assigned.forEach((id, now) -> assertThat(now.active()).allMatch(before.get(id)::contains));
  }

  @Test
  void theFreshestStateWins() {
    useTasks(2, 0);
    Stream.of("a", "b").forEach(id -> processes.put(id, id));
    offsets.put("a", Map.of(new TaskId("0", 0), 10L));
    offsets.put("b", Map.of(new TaskId("0", 0), 20L));

    assign();

    assertThat(activeIn("b")).containsExactly(new TaskId("0", 0));
  }

  @Test
  void aLargeGroupIsAssigned() {
    useTasks(30_000, 10_000);
    standbys = 2;
    IntStream.range(0, 2000).forEach(i -> processes.put("thread-" + i, "process-" + i / 4));

    assign();

    assertThat(assigned.values())
        .allMatch(each -> each.active().size() == 20 && Math.abs(each.standby().size() - 30) <= 1);
  }

  private void assertRules() {
    assertThat(assigned.values().stream().flatMap(each -> each.active().stream()))
        .containsExactlyInAnyOrderElementsOf(tasks);
    var loads =
        assigned.values().stream().mapToInt(each -> each.active().size()).summaryStatistics();
    assertThat(loads.getMax() - loads.getMin()).isLessThanOrEqualTo(1);
    Set<String> all = new HashSet<>(processes.values());
    for (String process : all) {
      assertThat(in(process).flatMap(Tasks::stream)).doesNotHaveDuplicates();
      assertThat(activeIn(process))
          .hasSizeLessThanOrEqualTo(
              (int) Math.ceil((double) (tasks.size() * in(process).count()) / processes.size()));
    }
    for (TaskId task : tasks) {
      assertThat(assigned.values().stream().filter(each -> each.standby().contains(task)))
          .hasSize(hasState(task) ? Math.min(standbys, all.size() - 1) : 0);
    }
  }

  private void useTasks(int stateful, int stateless) {
    tasks =
        Stream.concat(
                IntStream.range(0, stateful).mapToObj(i -> new TaskId("0", i)),
                IntStream.range(0, stateless).mapToObj(i -> new TaskId("1", i)))
            .toList();
  }

  private void assign() {
    assigned =
        StickyAssignment.compute(
            tasks,
            StickyAssignmentTest::hasState,
            standbys,
            processes.keySet().stream()
                .map(
                    id ->
                        new Candidate(
                            id,
                            processes.get(id),
                            assigned.getOrDefault(id, Tasks.NONE),
                            offsets.getOrDefault(id, Map.of())))
                .toList());
  }

  private static boolean hasState(TaskId task) {
    return task.subtopology().equals("0");
  }

  private Stream<Tasks> in(String process) {
    return processes.keySet().stream()
        .filter(id -> processes.get(id).equals(process))
        .map(assigned::get);
  }

  private List<TaskId> activeIn(String process) {
    return in(process).flatMap(each -> each.active().stream()).toList();
  }
}
