package dev.freshet.server.cli.tools;

import dev.freshet.server.client.ClusterClient;
import dev.freshet.server.client.GroupAdmin;
import dev.freshet.server.client.GroupDescription;
import dev.freshet.server.client.GroupDescription.Member;
import dev.freshet.server.client.NamedPartition;
import dev.freshet.server.client.OffsetLookup;
import dev.freshet.server.client.RequestFailure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import org.apache.kafka.common.protocol.Errors;

/** What {@code kafka-consumer-groups --describe} prints. */
final class GroupReport {
  private final ClusterClient client;
  private final Terminal terminal;
  private final String view;
  private final boolean verbose;

  GroupReport(Flags flags, ClusterClient client, Terminal terminal) throws Misuse {
    this.client = client;
    this.terminal = terminal;
    boolean chosen = flags.has("--members") || flags.has("--state");
    view = chosen ? flags.oneOf("--offsets", "--members", "--state") : "--offsets";
    verbose = flags.has("--verbose");
    if (!flags.all("--state").isEmpty()) {
      throw new Misuse("--state takes no value with --describe.");
    }
  }

  void print(String groupId) throws RequestFailure {
    GroupDescription group = describe(groupId);
    if (group.members().isEmpty()) {
      terminal.complain("Consumer group '" + groupId + "' has no active members.");
    } else if (!group.state().equals("Stable")) {
      terminal.complain("Warning: Consumer group '" + groupId + "' is rebalancing.");
    }
    Columns table =
        switch (view) {
          case "--state" -> state(group);
          case "--members" -> members(group);
          default -> offsets(group);
        };
    terminal.out().println();
    table.print(terminal.out());
  }

  private GroupDescription describe(String groupId) throws RequestFailure {
    var admin = new GroupAdmin(client);
    try {
      return admin.describe(groupId);
    } catch (RequestFailure e) {
      if (e.error() == Errors.GROUP_ID_NOT_FOUND) {
        OtherKinds.refuse(admin, groupId, /* allowsIdleStreams= */ false);
      }
      throw e;
    }
  }

  private Columns state(GroupDescription group) {
    var table =
        new Columns(
                "GROUP,COORDINATOR (ID),ASSIGNMENT-STRATEGY,STATE,GROUP-EPOCH,"
                    + "TARGET-ASSIGNMENT-EPOCH,#MEMBERS")
            .hideUnless(verbose, "GROUP-EPOCH", "TARGET-ASSIGNMENT-EPOCH");
    table.add(
        group.groupId(),
        group.coordinator() + "  (" + group.coordinator().nodeId() + ")",
        group.assignor(),
        group.state(),
        group.epoch(),
        group.targetEpoch(),
        group.members().size());
    return table;
  }

  private Columns members(GroupDescription group) {
    var table =
        new Columns(
                "GROUP,CONSUMER-ID,GROUP-INSTANCE-ID,HOST,CLIENT-ID,#PARTITIONS,CURRENT-EPOCH,"
                    + "CURRENT-ASSIGNMENT,TARGET-EPOCH,TARGET-ASSIGNMENT")
            .hideUnless(
                group.members().stream().anyMatch(member -> member.instanceId() != null),
                "GROUP-INSTANCE-ID")
            .hideUnless(
                verbose,
                "CURRENT-EPOCH",
                "CURRENT-ASSIGNMENT",
                "TARGET-EPOCH",
                "TARGET-ASSIGNMENT");
    for (Member member : group.members()) {
      table.add(
          group.groupId(),
          member.memberId(),
          member.instanceId(),
          member.host(),
          member.clientId(),
          member.partitions().size(),
          member.epoch(),
          listed(member.partitions()),
          group.targetEpoch(),
          listed(Objects.requireNonNullElse(member.target(), List.of())));
    }
    return table;
  }

  private static String listed(List<NamedPartition> partitions) {
    var topics = new StringJoiner(";");
    NamedPartition.byTopic(partitions)
        .forEach(
            (topic, indexes) ->
                topics.add(
                    topic
                        + ":"
                        + String.join(",", indexes.stream().map(String::valueOf).toList())));
    return topics.toString();
  }

  private Columns offsets(GroupDescription group) throws RequestFailure {
    var committed = new GroupAdmin(client).committed(group.groupId(), false);
    Map<NamedPartition, Member> holders = new HashMap<>();
    for (Member member : group.members()) {
      member.partitions().forEach(partition -> holders.put(partition, member));
    }
    Set<NamedPartition> partitions = new TreeSet<>(committed.keySet());
    partitions.addAll(holders.keySet());
    var ends = new OffsetLookup(client, false).at(OffsetLookup.LATEST, partitions);

    var table =
        new Columns(
                "GROUP,TOPIC,PARTITION,LEADER-EPOCH,CURRENT-OFFSET,LOG-END-OFFSET,LAG,CONSUMER-ID,"
                    + "HOST,CLIENT-ID")
            .hideUnless(verbose, "LEADER-EPOCH");
    var nobody = new Member("", null, "", "", List.of(), null, null);
    for (NamedPartition partition : partitions) {
      GroupAdmin.Committed current = committed.get(partition);
      Long end = ends.get(partition);
      Member holder = holders.getOrDefault(partition, nobody);
      table.add(
          group.groupId(),
          partition.topic(),
          partition.index(),
          current == null || current.leaderEpoch() < 0 ? null : current.leaderEpoch(),
          current == null ? null : current.offset(),
          end,
          current == null || end == null ? null : end - current.offset(),
          holder.memberId(),
          holder.host(),
          holder.clientId());
    }
    return table;
  }
}
