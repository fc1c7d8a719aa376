package dev.freshet.server.cli.tools;

import dev.freshet.server.client.ClusterClient;
import dev.freshet.server.client.GroupAdmin;
import dev.freshet.server.client.RequestFailure;
import dev.freshet.server.config.ConfigException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;

/** {@code kafka-consumer-groups}. Unlike Kafka's, it fails if it could not do what was asked. */
final class GroupsTool {
  static final String HELP =
      """
      Lists, describes and deletes consumer groups, and resets their offsets.

        --list                            Print the groups' ids.
        --describe                        Print a group's
        --offsets                         offsets and lag (the default),
        --members                         or members,
        --state [STATES]                  or state. With --list: show the state, or filter by it.
        --type [TYPES]                    With --list: show the type, or filter by it.
        --verbose                         Describe epochs and assignments too.
        --delete                          Delete groups that have no members.
        --group ID...                     Which groups,
        --all-groups                      or all.
        --reset-offsets                   Work out new offsets for a group that has no members,
        --execute                         and store them,
        --dry-run                         or only print them.
        --topic NAME[:0,1]...             For these topics or partitions,
        --all-topics                      or all that have an offset.
        --to-earliest                     To the oldest record,
        --to-latest                       past the newest,
        --to-offset OFFSET                to this offset,
        --shift-by COUNT                  by so many records,
        --to-datetime TIME                to a time, such as 2030-01-31T12:00:00.000 (UTC),
        --by-duration DURATION            or to a time ago, such as PT1H.
        --timeout MS                      How long to wait for the brokers (default 30000).
      """;

  private final Flags flags;
  private final Terminal terminal;
  private final ClusterClient client;
  private final GroupAdmin admin;

  private GroupsTool(Session session) throws Misuse, ConfigException {
    flags = session.flags();
    terminal = session.terminal();
    client =
        session.connect("freshet-groups", flags.number("--timeout", 1, Integer.MAX_VALUE, 30_000));
    admin = new GroupAdmin(client);
  }

  private interface Action {
    void on(String groupId) throws RequestFailure;
  }

  static boolean run(Session session) throws Misuse, ConfigException, RequestFailure {
    return new GroupsTool(session).dispatch();
  }

  private boolean dispatch() throws Misuse, RequestFailure {
    String action = flags.oneOf("--list", "--describe", "--delete", "--reset-offsets");
    if (!action.equals("--reset-offsets")) {
      flags.forbid(action, "--topic", "--all-topics", "--execute", "--dry-run");
      flags.forbid(action, OffsetReset.TARGETS.toArray(String[]::new));
    }
    if (action.equals("--list")) {
      list();
      return true;
    }
    flags.forbid(action, "--type");
    if (action.equals("--describe")) {
      return forEachGroup(new GroupReport(flags, client, terminal)::print);
    }
    flags.forbid(action, "--state", "--members", "--offsets");
    return forEachGroup(
        action.equals("--delete") ? this::delete : new OffsetReset(flags, client, terminal)::apply);
  }

  private List<ListedGroup> consumerGroups() throws RequestFailure {
    return admin.list().stream()
        .filter(group -> Set.of("", "consumer").contains(group.protocolType()))
        .toList();
  }

  private void list() throws Misuse, RequestFailure {
    Predicate<String> states =
        among(
            "--state",
            "empty",
            "stable",
            "preparingrebalance",
            "completingrebalance",
            "assigning",
            "reconciling",
            "dead");
    Predicate<String> types = among("--type", "classic", "consumer");
    if (!flags.has("--state") && !flags.has("--type")) {
      consumerGroups().forEach(group -> terminal.out().println(Terminal.oneLine(group.groupId())));
      return;
    }
    var table =
        new Columns("GROUP,TYPE,STATE")
            .hideUnless(flags.has("--type"), "TYPE")
            .hideUnless(flags.has("--state"), "STATE");
    for (ListedGroup group : consumerGroups()) {
      if (states.test(group.groupState()) && types.test(group.groupType())) {
        String type = group.groupType().equalsIgnoreCase("classic") ? "Classic" : "Consumer";
        table.add(group.groupId(), type, group.groupState());
      }
    }
    table.print(terminal.out());
  }

  private Predicate<String> among(String flag, String... allowed) throws Misuse {
    Set<String> wanted = new HashSet<>();
    for (String list : flags.all(flag)) {
      for (String word : list.split(",", 0)) {
        wanted.add(Options.choice(flag, word, allowed));
      }
    }
    return text -> wanted.isEmpty() || wanted.contains(text.toLowerCase(Locale.ROOT));
  }

  private void delete(String groupId) throws RequestFailure {
    admin.delete(groupId);
    String shown = Terminal.oneLine(groupId);
    terminal
        .out()
        .println("Deletion of requested consumer groups ('" + shown + "') was successful.");
  }

  private boolean forEachGroup(Action action) throws Misuse, RequestFailure {
    List<String> groupIds =
        flags.oneOf("--group", "--all-groups").equals("--group")
            ? flags.all("--group")
            : consumerGroups().stream().map(ListedGroup::groupId).toList();
    boolean succeeded = true;
    for (String groupId : groupIds) {
      try {
        action.on(groupId);
      } catch (RequestFailure e) {
        terminal.complain("Error for the group '" + groupId + "': " + e.getMessage());
        succeeded = false;
      }
    }
    return succeeded;
  }
}
