package dev.freshet.server.group.streams;

import dev.freshet.server.group.record.TaskId;
import dev.freshet.server.group.record.Tasks;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Shares tasks out among the threads of an application.
 *
 * <p>The threads' counts of active tasks differ by one at most, and no process gets more than its
 * threads' share, rounded up. Within that, a task stays with its thread, or else goes to a process
 * that has its state. Standbys go to other processes than their task's other copies, and then where
 * they were, or where the load is least.
 */
final class StickyAssignment {
  /**
   * A member.
   *
   * @param previous what the last assignment gave it
   * @param offsets how far the state that it has on disk has come, by task
   */
  record Candidate(String id, String processId, Tasks previous, Map<TaskId, Long> offsets) {}

  private final List<Worker> workers = new ArrayList<>();
  private final Map<String, Instance> instances = new LinkedHashMap<>();

  /** The processes that were given each task, in either role. */
  private final Map<TaskId, Set<Instance>> copies = new LinkedHashMap<>();

  /** The threads that have each task's state, the freshest first. */
  private final Map<TaskId, List<Worker>> warm = new HashMap<>();

  private final int share;
  private int spare;

  /** The tasks come subtopology by subtopology. There is at least one candidate. */
  private StickyAssignment(List<TaskId> tasks, List<Candidate> candidates) {
    tasks.forEach(task -> copies.put(task, new HashSet<>(2)));
    for (Candidate candidate : candidates) {
      Instance instance =
          instances.computeIfAbsent(candidate.processId(), id -> new Instance(instances.size()));
      var worker = new Worker(workers.size(), candidate, instance);
      workers.add(worker);
      instance.workers.add(worker);
      Stream.concat(candidate.previous().stream(), candidate.offsets().keySet().stream())
          .distinct()
          .filter(copies::containsKey)
          .forEach(task -> warm.computeIfAbsent(task, key -> new ArrayList<>(2)).add(worker));
    }
    warm.forEach(
        (task, list) ->
            list.sort(
                Comparator.comparing(
                        (Worker each) -> !each.candidate.previous().active().contains(task))
                    .thenComparing(each -> !each.candidate.previous().standby().contains(task))
                    .thenComparing(
                        each -> each.candidate.offsets().getOrDefault(task, 0L),
                        Comparator.reverseOrder())));
    share = tasks.size() / workers.size();
    spare = tasks.size() % workers.size();
    instances
        .values()
        .forEach(each -> each.spare = divideUp((long) spare * each.workers.size(), workers.size()));
  }

  /** Returns every candidate's tasks, by its id. Only a task that has state gets standbys. */
  static Map<String, Tasks> compute(
      List<TaskId> tasks, Predicate<TaskId> hasState, int standbys, List<Candidate> candidates) {
    if (candidates.isEmpty()) {
      return Map.of();
    }
    var assignment = new StickyAssignment(tasks, candidates);
    assignment.keepActives();
    assignment.placeActives();
    assignment.placeStandbys(
        tasks.stream().filter(hasState).toList(),
        Math.min(standbys, assignment.instances.size() - 1));
    return assignment.workers.stream()
        .collect(Collectors.toMap(worker -> worker.candidate.id(), worker -> worker.tasks));
  }

  private void keepActives() {
    for (Worker worker : workers) {
      for (TaskId task : inOrderOfKeeping(worker)) {
        if (copiesOf(task).isEmpty() && hasRoom(worker)) {
          activate(task, worker);
        }
      }
    }
  }

  /**
   * A thread that has too many sheds evenly from each subtopology, and first the tasks whose state
   * a thread with too few has.
   */
  private List<TaskId> inOrderOfKeeping(Worker worker) {
    record Rank(TaskId task, boolean wanted, double position) {}
    List<Rank> ranks = new ArrayList<>();
    TaskId.bySubtopology(worker.candidate.previous().active())
        .forEach(
            (subtopology, partitions) -> {
              for (int i = 0; i < partitions.size(); i++) {
                var task = new TaskId(subtopology, partitions.get(i));
                if (copies.containsKey(task)) {
                  boolean wanted =
                      warmFor(task).stream()
                          .anyMatch(
                              other ->
                                  !other.instance.equals(worker.instance)
                                      && other.candidate.previous().active().size()
                                          < Math.max(share, 1));
                  ranks.add(new Rank(task, wanted, (i + 0.5) / partitions.size()));
                }
              }
            });
    ranks.sort(Comparator.comparing(Rank::wanted).thenComparingDouble(Rank::position));
    return ranks.stream().map(Rank::task).toList();
  }

  private void placeActives() {
    for (TaskId task : copies.keySet()) {
      for (Worker known : warmFor(task)) {
        Worker worker = hasRoom(known) ? known : known.instance.idlest();
        if (copiesOf(task).isEmpty() && hasRoom(worker)) {
          activate(task, worker);
        }
      }
    }
    Queue<Instance> queue = byLoad();
    for (TaskId task : copies.keySet()) {
      // There is room for exactly the tasks that are left, so the queue lasts.
      while (copiesOf(task).isEmpty()) {
        Instance instance = queue.remove();
        if (hasRoom(instance.idlest())) {
          activate(task, instance.idlest());
          queue.add(instance);
        }
      }
    }
  }

  private void placeStandbys(List<TaskId> tasks, int standbys) {
    int limit = divideUp(copies.size() + (long) tasks.size() * standbys, workers.size());
    for (TaskId task : tasks) {
      for (Worker known : warmFor(task)) {
        Worker worker = known.load() < limit ? known : known.instance.idlest();
        if (copiesOf(task).size() <= standbys
            && worker.load() < limit
            && !copiesOf(task).contains(worker.instance)) {
          give(task, worker, worker.tasks.standby());
        }
      }
    }
    Queue<Instance> queue = byLoad();
    for (TaskId task : tasks) {
      List<Instance> passed = new ArrayList<>();
      while (copiesOf(task).size() <= standbys) {
        Instance instance = queue.remove();
        passed.add(instance);
        if (!copiesOf(task).contains(instance)) {
          Worker worker = instance.idlest();
          give(task, worker, worker.tasks.standby());
        }
      }
      queue.addAll(passed);
    }
  }

  /** Each thread gets its share of active tasks, and some get one of those that are left over. */
  private boolean hasRoom(Worker worker) {
    return worker.load() < share
        || (worker.load() == share && spare > 0 && worker.instance.spare > 0);
  }

  private void activate(TaskId task, Worker worker) {
    if (worker.load() == share) {
      spare--;
      worker.instance.spare--;
    }
    give(task, worker, worker.tasks.active());
  }

  private void give(TaskId task, Worker worker, Set<TaskId> role) {
    worker.instance.workers.remove(worker);
    role.add(task);
    worker.instance.workers.add(worker);
    worker.instance.load++;
    copiesOf(task).add(worker.instance);
  }

  /** An instance's load must not change while it is in the queue. */
  private Queue<Instance> byLoad() {
    Queue<Instance> queue =
        new PriorityQueue<>(
            Comparator.comparingDouble((Instance each) -> (double) each.load / each.workers.size())
                .thenComparingInt(each -> each.index));
    queue.addAll(instances.values());
    return queue;
  }

  private Set<Instance> copiesOf(TaskId task) {
    return Objects.requireNonNull(copies.get(task));
  }

  private List<Worker> warmFor(TaskId task) {
    return warm.getOrDefault(task, List.of());
  }

  private static int divideUp(long dividend, int divisor) {
    return (int) ((dividend + divisor - 1) / divisor);
  }

  /** A thread, and what it has been given so far. */
  private static final class Worker {
    final int index;
    final Candidate candidate;
    final Instance instance;
    final Tasks tasks = new Tasks(new HashSet<>(), new HashSet<>());

    Worker(int index, Candidate candidate, Instance instance) {
      this.index = index;
      this.candidate = candidate;
      this.instance = instance;
    }

    int load() {
      return tasks.active().size() + tasks.standby().size();
    }
  }

  /** A process. Its threads share a disk, so any of them can use the state that one has. */
  private static final class Instance {
    final int index;
    final NavigableSet<Worker> workers =
        new TreeSet<>(Comparator.comparingInt(Worker::load).thenComparingInt(each -> each.index));
    int load;
    int spare;

    Instance(int index) {
      this.index = index;
    }

    Worker idlest() {
      return workers.first();
    }
  }
}
