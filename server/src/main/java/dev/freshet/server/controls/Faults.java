package dev.freshet.server.controls;

import dev.freshet.server.api.Api;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The faults of a set of brokers, in the order of their injection. Safe for any thread. */
final class Faults {
  /** Every request is compared with each. */
  private static final int MAX_FAULTS = 1000;

  /** How brokers name themselves to each other. */
  private static final String BROKER_CLIENT_ID = "freshet-node-";

  private final List<ActiveFault> all = new CopyOnWriteArrayList<>();
  private volatile long lastId;

  /** A fault with its API spelled as in the table; refuses one that could never hit. */
  static Fault checked(Fault fault, List<Api<?>> apis) {
    String wanted = fault.api();
    if (wanted == null) {
      return fault;
    }
    List<String> names = apis.stream().map(Api::name).sorted().toList();
    String api =
        names.stream()
            .filter(wanted.replace("_", "")::equalsIgnoreCase)
            .findAny()
            .orElseThrow(
                () ->
                    ControlException.invalid(
                        "No fault can hit the API "
                            + ControlException.quoted(wanted)
                            + ". Use one of "
                            + String.join(", ", names)
                            + "."));
    if (fault.isScoped() && !Layouts.APIS.contains(api)) {
      throw ControlException.invalid(
          "A fault cannot pick "
              + api
              + " requests by topic or partition, only "
              + String.join(", ", Layouts.APIS)
              + ".");
    }
    if (fault.partition() != null && !Layouts.of(api).hasPartitions()) {
      throw ControlException.invalid(
          api + " requests name no partitions. Leave the partition out.");
    }
    return fault.api(api);
  }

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
