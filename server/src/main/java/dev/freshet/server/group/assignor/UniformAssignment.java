package dev.freshet.server.group.assignor;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.group.assignor.Cohort.Subscriber;
import dev.freshet.server.group.record.PartitionId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import org.apache.kafka.common.Uuid;

/**
 * One run of the uniform assignor. Members keep what they had, free partitions go to the least
 * loaded subscriber, and then the most loaded members pass partitions on, until none has one that a
 * subscriber with two fewer could take. If all subscribe alike, no even result moves fewer.
 */
final class UniformAssignment {
  /**
   * Equal subscriptions are even after one round. Load creeps along a chain of overlapping ones by
   * a link or so each round, so this bounds the work, and the next assignment carries on.
   */
  private static final int MAX_ROUNDS = 32;

  private final List<Pool> pools = new ArrayList<>();
  private final Map<String, Holder> holders = new LinkedHashMap<>();

  UniformAssignment(List<Audience> audiences) {
    for (Audience audience : audiences) {
      var pool = new Pool(audience.topics());
      for (Subscriber member : audience.members()) {
        Holder holder =
            holders.computeIfAbsent(member.id(), id -> new Holder(member, holders.size()));
        holder.pools.add(pool);
        pool.subscribers.add(holder);
      }
      pools.add(pool);
    }
  }

  Map<String, Set<PartitionId>> compute() {
    handOutAllBut(keepPrevious());
    int rounds = 0;
    while (rounds < MAX_ROUNDS && passOn()) {
      rounds++;
    }
    Map<String, Set<PartitionId>> targets = new HashMap<>();
    holders.forEach(
        (id, holder) -> {
          Set<PartitionId> target = new HashSet<>();
          holder.held.values().forEach(target::addAll);
          targets.put(id, target);
        });
    return targets;
  }

  private Set<PartitionId> keepPrevious() {
    record Home(Pool pool, int partitionCount) {}
    Map<Uuid, Home> homes = new HashMap<>();
    for (Pool pool : pools) {
      pool.topics.forEach(topic -> homes.put(topic.id(), new Home(pool, topic.partitionCount())));
    }
    // The last are passed on first, so this order takes a share of each topic and not all of one.
    Comparator<PartitionId> order =
        Comparator.comparingInt(PartitionId::index).thenComparing(PartitionId::topicId);
    Set<PartitionId> kept = new HashSet<>();
    for (Holder holder : holders.values()) {
      List<PartitionId> previous = new ArrayList<>(holder.member.previous());
      previous.sort(order);
      for (PartitionId partition : previous) {
        Home home = homes.get(partition.topicId());
        if (home != null
            && partition.index() < home.partitionCount()
            && holder.pools.contains(home.pool())
            && kept.add(partition)) {
          holder.take(home.pool(), partition);
        }
      }
    }
    return kept;
  }

  private void handOutAllBut(Set<PartitionId> kept) {
    for (Pool pool : pools) {
      pool.rank();
      for (AssignableTopic topic : pool.topics) {
        for (int index = 0; index < topic.partitionCount(); index++) {
          var partition = new PartitionId(topic.id(), index);
          if (!kept.contains(partition)) {
            pool.leastLoaded().take(pool, partition);
          }
        }
      }
    }
  }

  /** Runs one round, and tells whether it moved anything. */
  private boolean passOn() {
    pools.forEach(Pool::rank);
    Queue<Ranked> givers = new PriorityQueue<>(Comparator.reverseOrder());
    for (Holder holder : holders.values()) {
      holder.untried.addAll(holder.held.keySet());
      givers.add(new Ranked(holder));
    }
    boolean moved = false;
    while (!givers.isEmpty()) {
      Holder giver = givers.remove().holder();
      if (giver.passOneOn()) {
        moved = true;
        givers.add(new Ranked(giver));
      }
    }
    return moved;
  }

  /** A member, and its load when it was queued. */
  private record Ranked(Holder holder, int load) implements Comparable<Ranked> {
    Ranked(Holder holder) {
      this(holder, holder.load);
    }

    @Override
    public int compareTo(Ranked other) {
      return load != other.load
          ? Integer.compare(load, other.load)
          : Integer.compare(holder.place, other.holder.place);
    }
  }

  /** An audience, with its members by load. */
  private static final class Pool {
    final List<AssignableTopic> topics;
    final List<Holder> subscribers = new ArrayList<>();
    private final Queue<Ranked> byLoad = new PriorityQueue<>();

    Pool(List<AssignableTopic> topics) {
      this.topics = topics;
    }

    void rank() {
      byLoad.clear();
      subscribers.forEach(holder -> byLoad.add(new Ranked(holder)));
    }

    /** May overlook a member whose load has fallen since the last ranking. */
    Holder leastLoaded() {
      while (byLoad.element().load() < byLoad.element().holder().load) {
        byLoad.add(new Ranked(byLoad.remove().holder()));
      }
      return byLoad.element().holder();
    }
  }

  /** A member, and what it has so far. */
  private static final class Holder {
    final Subscriber member;
    final int place;
    final Set<Pool> pools = new HashSet<>();
    final Map<Pool, Deque<PartitionId>> held = new LinkedHashMap<>();

    /** The pools in which it may still find a taker in this round. */
    final Queue<Pool> untried = new ArrayDeque<>();

    int load;

    Holder(Subscriber member, int place) {
      this.member = member;
      this.place = place;
    }

    void take(Pool pool, PartitionId partition) {
      held.computeIfAbsent(pool, key -> new ArrayDeque<>()).addLast(partition);
      load++;
    }

    boolean passOneOn() {
      for (Pool pool; (pool = untried.poll()) != null; ) {
        Deque<PartitionId> partitions = requireNonNull(held.get(pool));
        Holder taker = pool.leastLoaded();
        if (!partitions.isEmpty() && taker.load + 2 <= load) {
          taker.take(pool, partitions.removeLast());
          load--;
          untried.add(pool);
          return true;
        }
      }
      return false;
    }
  }
}
