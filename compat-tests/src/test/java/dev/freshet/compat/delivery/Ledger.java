package dev.freshet.compat.delivery;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What workers have seen of each record, and the rules that this broke. Any thread may use it. */
final class Ledger {
  private final int deliveryLimit;
  private final List<String> violations = new ArrayList<>();

  /** The leader epoch under which each held offset was given out. Locks end with their leader. */
  private final Map<Long, Set<Integer>> held = new HashMap<>();

  private final Map<Long, Integer> confirmedAt = new HashMap<>();
  private final Set<Long> finished = new HashSet<>();
  private int confirmations;
  private int lastDeliveries;

  Ledger(int deliveryLimit) {
    this.deliveryLimit = deliveryLimit;
  }

  /** A moment in the order of confirmations. */
  synchronized int now() {
    return confirmations;
  }

  /** The leader epoch is negative if the worker cannot be sure of it. */
  synchronized void received(long offset, int deliveryCount, int leaderEpoch, int askedAt) {
    if (leaderEpoch >= 0 && !held.computeIfAbsent(offset, at -> new HashSet<>()).add(leaderEpoch)) {
      violations.add(offset + " is held by two workers");
    }
    if (confirmedAt.getOrDefault(offset, Integer.MAX_VALUE) <= askedAt) {
      violations.add(offset + " returned after its acceptance was confirmed");
    }
    if (deliveryCount > deliveryLimit) {
      violations.add(offset + " was delivered " + deliveryCount + " times");
    } else if (deliveryCount == deliveryLimit) {
      lastDeliveries++;
      finished.add(offset);
    }
  }

  /** Before the worker acknowledges the record, or dies. */
  synchronized void letGo(long offset, int leaderEpoch, boolean accepts) {
    held.getOrDefault(offset, new HashSet<>()).remove(leaderEpoch);
    if (accepts) {
      finished.add(offset);
    }
  }

  synchronized void confirmed(long offset) {
    confirmedAt.putIfAbsent(offset, ++confirmations);
  }

  /** The records that were accepted, or delivered as often as the limit allows. */
  synchronized int finishedCount() {
    return finished.size();
  }

  synchronized int lastDeliveries() {
    return lastDeliveries;
  }

  synchronized List<String> violations() {
    return List.copyOf(violations);
  }
}
