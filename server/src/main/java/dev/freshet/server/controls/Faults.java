package dev.freshet.server.controls;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The faults of a set of brokers, in the order of their injection. Safe for any thread. */
final class Faults {
  /** Every request is compared with each. */
  static final int MAX_FAULTS = 1000;

  /** How brokers name themselves to each other. */
  private static final String BROKER_CLIENT_ID = "freshet-node-";

  private final List<ActiveFault> all = new CopyOnWriteArrayList<>();
  private volatile long lastId;

  synchronized ActiveFault add(Fault fault) {
    if (all.size() >= MAX_FAULTS && !all.removeIf(each -> !each.isArmed())) {
      throw ControlException.invalid("There are " + MAX_FAULTS + " faults already. Remove some.");
    }
    ActiveFault active = new ActiveFault(lastId + 1, fault, all::remove);
    all.add(active);
    lastId = active.id();
    return active;
  }

  List<ActiveFault> all() {
    return List.copyOf(all);
  }

  /** The id of the latest fault, which changes with each injection. */
  long lastId() {
    return lastId;
  }

  /** The faults that a request may meet, depending on its topics. Brokers' own meet none. */
  List<ActiveFault> inTheWayOf(int nodeId, String api, String clientId) {
    if (all.isEmpty() || clientId.startsWith(BROKER_CLIENT_ID)) {
      return List.of();
    }
    List<ActiveFault> found = new ArrayList<>();
    for (ActiveFault each : all) {
      Fault fault = each.fault();
      if (each.isArmed()
          && (fault.node() == null || fault.node() == nodeId)
          && fault.appliesTo(api)
          && (fault.clientId() == null || fault.clientId().equals(clientId))) {
        found.add(each);
      }
    }
    return found;
  }

  /** Whether no such request will be carried out for as long as the faults stay. */
  boolean blocks(int nodeId, String api, String clientId) {
    return inTheWayOf(nodeId, api, clientId).stream()
        .map(ActiveFault::fault)
        .filter(fault -> fault.times() == null && !fault.isScoped())
        .map(Fault::effect)
        .anyMatch(effect -> effect == Fault.Effect.ERROR || effect == Fault.Effect.DISCONNECT);
  }
}
