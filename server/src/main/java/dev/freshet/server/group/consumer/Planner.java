package dev.freshet.server.group.consumer;

import dev.freshet.server.config.AccessSettings;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ConsumerGroupSettings;
import dev.freshet.server.group.assignor.Assignor;
import dev.freshet.server.group.assignor.Cohort;
import dev.freshet.server.group.assignor.Cohort.Subscriber;
import dev.freshet.server.group.record.ConsumerGroupRecord.GroupEpoch;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberTargeted;
import dev.freshet.server.group.record.ConsumerGroupRecord.TargetEpoch;
import dev.freshet.server.group.record.MemberMetadata;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.registry.ClusterView;
import dev.freshet.server.group.registry.GroupTools;
import dev.freshet.server.group.registry.Refusal;
import dev.freshet.server.security.acl.Access;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;

/** Keeps the members' targets in step with their subscriptions and the topics. */
final class Planner {
  private final GroupTools tools;
  private final boolean guarded;
  private final List<Assignor> assignors = new ArrayList<>();

  Planner(GroupTools tools) {
    this.tools = tools;
    this.guarded = AccessSettings.hasAuthorizer(tools.config());
    for (String label : tools.config().get(ConsumerGroupSettings.ASSIGNORS)) {
      assignors.add(Assignor.valueOf(label.toUpperCase(Locale.ROOT)));
    }
  }

  void checkOffered(String label) throws Refusal {
    List<String> offered = assignors.stream().map(Assignor::label).toList();
    if (!offered.contains(label)) {
      throw new Refusal(
          Errors.UNSUPPORTED_ASSIGNOR,
          "ServerAssignor "
              + ConfigException.printable(label)
              + " is not supported. Supported assignors: "
              + String.join(", ", offered)
              + ".");
    }
  }

  /** The assignor with the most votes; among equals, the first that the broker lists. */
  Assignor assignorOf(ConsumerGroup group) {
    return Collections.max(
        assignors, Comparator.comparingInt(each -> group.assignorVotes.of(each.label())));
  }

  /**
   * Makes new targets due if the ACLs have changed what a member's regular expression may match.
   */
  void review(ConsumerGroup group, Member member, Access access, ClusterView view) throws Refusal {
    if (guarded
        && !member.metadata.regex().isEmpty()
        && Sight.of(member)
            .hasChanged(access, group.topics.matchesOf(member.metadata.regex()), view)
        && group.epoch == group.targetEpoch) {
      tools.write(group.nextEpoch());
    }
  }

  /** Computes new targets if they are needed and due. Otherwise it takes constant time. */
  void update(ConsumerGroup group, ClusterView view) throws Refusal {
    group.topics.follow(view);
    if (!group.topics.isResolved()) {
      return;
    }
    if (group.topics.takeChange()
        && group.epoch == group.targetEpoch
        && group.topics.hash(view) != group.topicsHash) {
      tools.write(group.nextEpoch());
    }
    if (group.epoch > group.targetEpoch && group.pace.mayAssign(tools.effects().sessionTimeMs())) {
      assign(group, view);
    }
  }

  /**
   * Targets are written one by one, so that no batch limits the size of a group. If a crash keeps
   * only some, the target epoch is still behind, and the group is assigned again.
   */
  private void assign(ConsumerGroup group, ClusterView view) throws Refusal {
    Map<String, Set<PartitionId>> targets = assignorOf(group).assign(cohorts(group, view));
    int size = group.size() + targets.values().stream().mapToInt(Set::size).sum();
    group.pace.assigned(
        tools.effects().sessionTimeMs(),
        size,
        view.timingOf(group.id, ConsumerGroupSettings.TIMING));
    for (Member member : group.members()) {
      Set<PartitionId> target = targets.getOrDefault(member.id, Set.of());
      if (!target.equals(member.target)) {
        tools.write(new MemberTargeted(group.id, member.id, target));
      }
    }
    long topicsHash = group.topics.hash(view);
    if (topicsHash != group.topicsHash) {
      tools.write(new GroupEpoch(group.id, group.epoch, topicsHash));
    }
    tools.write(new TargetEpoch(group.id, group.epoch, tools.effects().wallMs()));
  }

  private List<Cohort> cohorts(ConsumerGroup group, ClusterView view) {
    record Subscription(Set<String> names, String regex, Set<String> hidden) {}
    Map<Subscription, Cohort> cohorts = new LinkedHashMap<>();
    for (Member member : group.members()) {
      MemberMetadata metadata = member.metadata;
      Set<String> hidden =
          guarded && !metadata.regex().isEmpty()
              ? Sight.of(member)
                  .withhold(group.topics.matchesOf(metadata.regex()), member.target, view)
              : Set.of();
      cohorts
          .computeIfAbsent(
              new Subscription(metadata.topicNames(), metadata.regex(), hidden),
              key ->
                  new Cohort(
                      group.topics.resolve(key.names(), key.regex(), key.hidden(), view),
                      new ArrayList<>()))
          .members()
          .add(new Subscriber(member.id, metadata.instanceId(), member.target));
    }
    return List.copyOf(cohorts.values());
  }
}
