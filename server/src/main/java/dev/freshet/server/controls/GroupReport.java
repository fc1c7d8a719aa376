package dev.freshet.server.controls;

import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.acl.Operation;
import dev.freshet.server.security.acl.ResourceType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A group and its members at one moment.
 *
 * @param protocol {@code classic}, {@code consumer}, {@code share} or {@code streams}
 * @param state as Kafka's tools show it, such as {@code Stable} or {@code Empty}
 * @param assignor empty while a classic group has agreed on none
 */
public record GroupReport(
    String groupId, String protocol, String state, String assignor, List<Member> members) {

  /**
   * One member. Topics and partitions are unknown, and empty here, while a classic group
   * rebalances, and for members that are no consumers.
   *
   * @param topics those that it subscribes to by name, in order
   * @param assignment its partitions by topic
   */
  public record Member(
      String id,
      @Nullable String instanceId,
      String clientId,
      String host,
      List<String> topics,
      Map<String, List<Integer>> assignment) {}

  /** Without the topics that somebody may not describe. */
  public GroupReport seenBy(Access access) {
    Predicate<String> hidden = topic -> !access.may(Operation.DESCRIBE, ResourceType.TOPIC, topic);
    List<Member> shown = new ArrayList<>();
    for (Member each : members) {
      List<String> topics = new ArrayList<>(each.topics());
      Map<String, List<Integer>> assignment = new TreeMap<>(each.assignment());
      topics.removeIf(hidden);
      assignment.keySet().removeIf(hidden);
      shown.add(
          new Member(
              each.id(), each.instanceId(), each.clientId(), each.host(), topics, assignment));
    }
    return new GroupReport(groupId, protocol, state, assignor, shown);
  }

  public boolean isStable() {
    return state.equals("Stable");
  }
}
