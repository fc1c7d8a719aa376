package dev.freshet.server.cli.tools;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.client.ClusterClient;
import dev.freshet.server.client.GroupAdmin;
import dev.freshet.server.client.GroupDescription;
import dev.freshet.server.client.NamedPartition;
import dev.freshet.server.client.OffsetLookup;
import dev.freshet.server.client.RequestFailure;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.kafka.common.protocol.Errors;

/** {@code kafka-consumer-groups --reset-offsets}. A new offset always lies within its log. */
final class OffsetReset {
  static final List<String> TARGETS =
      List.of(
          "--to-earliest",
          "--to-latest",
          "--to-offset",
          "--shift-by",
          "--to-datetime",
          "--by-duration");

  private static final long MAX_SHIFT = Long.MAX_VALUE / 2;

  private final ClusterClient client;
  private final Terminal terminal;
  private final GroupAdmin admin;
  private final OffsetLookup lookup;
  private final boolean execute;
  private final String target;

  /** An offset, a count or a time, as the target has it. */
  private final long amount;

  /** Each topic's partitions, where none stands for all. Empty with {@code --all-topics}. */
  private final Map<String, Set<Integer>> scope = new HashMap<>();

  OffsetReset(Flags flags, ClusterClient client, Terminal terminal) throws Misuse {
    this.client = client;
    this.terminal = terminal;
    admin = new GroupAdmin(client);
    lookup = new OffsetLookup(client, false);
    target = flags.oneOf(TARGETS.toArray(String[]::new));
    amount = amount(flags, target);
    flags.oneOf("--topic", "--all-topics");
    for (String topic : flags.all("--topic")) {
      String[] nameAndIndexes = topic.split(":", 2);
      Set<Integer> indexes = scope.computeIfAbsent(nameAndIndexes[0], unused -> new HashSet<>());
      if (nameAndIndexes.length == 2) {
        for (String index : nameAndIndexes[1].split(",", -1)) {
          indexes.add((int) Flags.toNumber("A partition", index, 0, Integer.MAX_VALUE));
        }
      }
    }
    execute = flags.has("--execute");
    if (execute) {
      flags.forbid("--execute", "--dry-run");
    } else if (!flags.has("--dry-run")) {
      terminal.complain("Nothing is changed without --execute.");
    }
  }

  private static long amount(Flags flags, String target) throws Misuse {
    String text = flags.required(target);
    try {
      return switch (target) {
        case "--to-earliest" -> 0;
        case "--to-latest" -> Long.MAX_VALUE;
        case "--to-offset" -> Flags.toNumber(target, text, 0, Long.MAX_VALUE);
        case "--shift-by" -> Flags.toNumber(target, text, -MAX_SHIFT, MAX_SHIFT);
        case "--by-duration" ->
            Math.max(0, System.currentTimeMillis() - Duration.parse(text).toMillis());
        default -> Math.max(0, instant(text).toEpochMilli());
      };
    } catch (DateTimeParseException | ArithmeticException e) {
      throw new Misuse(target + " needs a value in ISO 8601, not '" + text + "'.");
    }
  }

  private static Instant instant(String text) {
    return text.matches(".*T.*[Z+-].*")
        ? OffsetDateTime.parse(text).toInstant()
        : LocalDateTime.parse(text).toInstant(ZoneOffset.UTC);
  }

  void apply(String groupId) throws RequestFailure {
    requireNoMembers(groupId);
    var committed = admin.committed(groupId, false);
    Collection<NamedPartition> partitions = scope.isEmpty() ? committed.keySet() : named();
    var starts = lookup.at(OffsetLookup.EARLIEST, partitions);
    var ends = lookup.at(OffsetLookup.LATEST, partitions);
    boolean byTime = target.equals("--to-datetime") || target.equals("--by-duration");
    Map<NamedPartition, Long> atTime = byTime ? lookup.at(amount, partitions) : Map.of();

    Map<NamedPartition, Long> offsets = new TreeMap<>();
    var table = new Columns("GROUP,TOPIC,PARTITION,NEW-OFFSET");
    for (NamedPartition partition : partitions) {
      long offset = amount;
      if (byTime) {
        long found = offsetOf(partition, atTime);
        offset = found < 0 ? Long.MAX_VALUE : found;
      } else if (target.equals("--shift-by")) {
        GroupAdmin.Committed current = committed.get(partition);
        if (current == null) {
          throw new RequestFailure(Errors.INVALID_REQUEST, partition + " has no offset to shift.");
        }
        offset += current.offset();
      }
      offset = Math.max(offsetOf(partition, starts), Math.min(offsetOf(partition, ends), offset));
      offsets.put(partition, offset);
      table.add(groupId, partition.topic(), partition.index(), offset);
    }
    if (execute) {
      admin.commit(groupId, offsets);
    }
    terminal.out().println();
    table.print(terminal.out());
  }

  private static long offsetOf(NamedPartition partition, Map<NamedPartition, Long> found)
      throws RequestFailure {
    Long offset = found.get(partition);
    if (offset == null) {
      throw new RequestFailure(
          Errors.LEADER_NOT_AVAILABLE, partition + " does not exist, or has no leader.");
    }
    return offset;
  }

  private void requireNoMembers(String groupId) throws RequestFailure {
    try {
      GroupDescription group = admin.describe(groupId);
      if (!group.members().isEmpty()) {
        throw new RequestFailure(
            Errors.NON_EMPTY_GROUP, "It is " + group.state() + ". Stop its members first.");
      }
    } catch (RequestFailure e) {
      if (e.error() != Errors.GROUP_ID_NOT_FOUND) {
        throw e;
      }
      OtherKinds.refuse(admin, groupId, /* allowsIdleStreams= */ true);
    }
  }

  private Set<NamedPartition> named() throws RequestFailure {
    Set<NamedPartition> partitions = new TreeSet<>();
    for (var topic : client.retrying(() -> client.layout(scope.keySet(), false)).topics()) {
      RequestFailure.checkFor("Topic " + topic.name(), topic.errorCode());
      Set<Integer> indexes = requireNonNull(scope.get(topic.name()));
      (indexes.isEmpty() ? IntStream.range(0, topic.partitions().size()).boxed() : indexes.stream())
          .forEach(index -> partitions.add(new NamedPartition(topic.name(), index)));
    }
    return partitions;
  }
}
