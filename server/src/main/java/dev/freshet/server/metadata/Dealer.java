package dev.freshet.server.metadata;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Deals the partitions of one topic out to brokers. A partition's replicas go to different racks as
 * far as there are any; within that the topic is spread evenly, and then the whole cluster.
 */
public final class Dealer {
  private final List<Seat> seats = new ArrayList<>();

  /** A broker, and what it has been dealt. */
  private static final class Seat {
    final BrokerImage broker;
    final int position;
    int replicas;
    int preferred;
    int topicReplicas;
    int topicPreferred;

    Seat(BrokerImage broker, int position, Load load) {
      this.broker = broker;
      this.position = position;
      this.replicas = load.replicas();
      this.preferred = load.preferred();
    }
  }

  /** Deals to the given brokers, going on from the partitions that the topic has. */
  public Dealer(MetadataImage image, List<BrokerImage> brokers, List<PartitionImage> existing) {
    Map<Integer, Seat> byId = new HashMap<>();
    for (BrokerImage broker : brokers) {
      Load load = requireNonNullElse(image.topics.loads().get(broker.nodeId()), Load.NONE);
      var seat = new Seat(broker, seats.size(), load);
      seats.add(seat);
      byId.put(broker.nodeId(), seat);
    }
    for (PartitionImage partition : existing) {
      List<Integer> replicas = partition.targetReplicas();
      for (int i = 0; i < replicas.size(); i++) {
        Seat seat = byId.get(replicas.get(i));
        if (seat != null) {
          seat.topicReplicas++;
          seat.topicPreferred += i == 0 ? 1 : 0;
        }
      }
    }
  }

  /** The replicas of a new partition. There must be as many brokers. */
  List<Integer> deal(int count) {
    Seat leader = seats.get(0);
    for (Seat seat : seats) {
      leader = compareAsLeaders(seat, leader) < 0 ? seat : leader;
    }
    leader.preferred++;
    leader.topicPreferred++;
    leader.replicas++;
    leader.topicReplicas++;
    return fill(List.of(leader.broker.nodeId()), new ArrayList<>(List.of(leader)), count);
  }

  /** Adds to a partition's replicas until it has so many, or is on every broker. */
  public List<Integer> extend(List<Integer> replicas, int count) {
    List<Seat> taken = new ArrayList<>();
    for (Seat seat : seats) {
      if (replicas.contains(seat.broker.nodeId())) {
        taken.add(seat);
      }
    }
    return fill(replicas, taken, count);
  }

  private List<Integer> fill(List<Integer> first, List<Seat> taken, int count) {
    List<Integer> replicas = new ArrayList<>(first);
    // Ties are broken from a seat that moves on, so a lost broker's partitions go to many others.
    int start =
        taken.isEmpty()
            ? 0
            : taken.get(0).position + 1 + taken.get(0).preferred % Math.max(1, seats.size() - 1);
    while (replicas.size() < count && taken.size() < seats.size()) {
      Seat best = null;
      for (int i = 0; i < seats.size(); i++) {
        Seat seat = seats.get((start + i) % seats.size());
        if (!taken.contains(seat) && (best == null || compareAsFollowers(seat, best, taken) < 0)) {
          best = seat;
        }
      }
      requireNonNull(best).replicas++;
      best.topicReplicas++;
      taken.add(best);
      replicas.add(best.broker.nodeId());
    }
    return replicas;
  }

  private static int compareAsLeaders(Seat one, Seat other) {
    int order = Boolean.compare(other.broker.isActive(), one.broker.isActive());
    order = order != 0 ? order : one.topicPreferred - other.topicPreferred;
    order = order != 0 ? order : one.preferred - other.preferred;
    return order != 0 ? order : compareLoads(one, other);
  }

  private static int compareAsFollowers(Seat one, Seat other, List<Seat> taken) {
    int order = Boolean.compare(other.broker.isActive(), one.broker.isActive());
    order = order != 0 ? order : inSameRack(one, taken) - inSameRack(other, taken);
    if (order != 0 || taken.size() != 1) {
      return order != 0 ? order : compareLoads(one, other);
    }
    // The second replica is the leader's heir. Exact loads would pair the same brokers every round.
    order = roughly(one.topicReplicas, other.topicReplicas);
    return order != 0 ? order : roughly(one.replicas, other.replicas);
  }

  /** Compares counts, and overlooks a difference that is slight beside them. */
  private static int roughly(int one, int other) {
    int slight = Math.min(4, Math.min(one, other) / 20);
    return Math.abs(one - other) <= slight ? 0 : one - other;
  }

  private static int compareLoads(Seat one, Seat other) {
    int order = one.topicReplicas - other.topicReplicas;
    return order != 0 ? order : one.replicas - other.replicas;
  }

  /** A broker with no rack shares none. */
  private static int inSameRack(Seat seat, List<Seat> taken) {
    String rack = seat.broker.rack();
    int count = 0;
    for (int i = 0; rack != null && i < taken.size(); i++) {
      count += rack.equals(taken.get(i).broker.rack()) ? 1 : 0;
    }
    return count;
  }
}
