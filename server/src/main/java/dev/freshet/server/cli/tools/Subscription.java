package dev.freshet.server.cli.tools;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.client.ClusterClient;
import dev.freshet.server.client.ClusterLayout;
import dev.freshet.server.client.GroupAdmin;
import dev.freshet.server.client.GroupMembership;
import dev.freshet.server.client.NamedPartition;
import dev.freshet.server.client.OffsetLookup;
import dev.freshet.server.client.RecordFetcher;
import dev.freshet.server.client.RequestFailure;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Keeps a fetcher on the right partitions: all that are wanted, or a group member's share. */
final class Subscription {
  private static final long CHECK_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final ClusterClient client;
  private final RecordFetcher fetcher;
  private final Wanted wanted;
  private final @Nullable GroupMembership membership;
  private List<NamedPartition> known = List.of();
  private List<NamedPartition> assigned = List.of();
  private Map<NamedPartition, Long> lastCommitted = Map.of();
  private boolean started;
  private long nextCheckNanos = System.nanoTime();

  /**
   * What the user asked for.
   *
   * @param topic the topic's name, or null if {@code filter} picks among all topics
   * @param commits whether a member of the group stores its positions
   * @param reset where a partition without a usable offset starts, as {@link OffsetLookup} has it
   * @param offset where to start in any case, or negative
   */
  record Wanted(
      @Nullable String topic,
      Predicate<NamedPartition> filter,
      @Nullable String groupId,
      boolean commits,
      boolean committedOnly,
      long reset,
      long offset) {}

  Subscription(ClusterClient client, RecordFetcher fetcher, Wanted wanted) {
    this.client = client;
    this.fetcher = fetcher;
    this.wanted = wanted;
    membership = wanted.groupId() == null ? null : new GroupMembership(client, wanted.groupId());
  }

  /** To be called between polls, once all that was fetched has been written out. */
  void update() throws RequestFailure {
    if (System.nanoTime() - nextCheckNanos >= 0) {
      check();
      started = true;
      nextCheckNanos = System.nanoTime() + CHECK_INTERVAL_NANOS;
    }
    var positions = fetcher.positions();
    var lost = assigned.stream().filter(partition -> !positions.containsKey(partition)).toList();
    if (!lost.isEmpty()) {
      fetcher.seek(new OffsetLookup(client, wanted.committedOnly()).at(wanted.reset(), lost));
    }
  }

  private void check() throws RequestFailure {
    List<NamedPartition> before = known;
    known = client.retrying(this::partitions);
    if (membership == null) {
      assigned = known;
      Set<NamedPartition> added = new HashSet<>(known);
      before.forEach(added::remove);
      // All that a partition holds is new if the partition is.
      long offset = wanted.offset() < 0 && started ? 0 : wanted.offset();
      if (offset >= 0) {
        added.forEach(partition -> fetcher.seek(Map.of(partition, offset)));
      }
    } else if (!started
        || !commit(membership)
        || !membership.heartbeat()
        || !known.equals(before)) {
      rejoin(membership);
    }
  }

  private List<NamedPartition> partitions() throws RequestFailure {
    String topic = wanted.topic();
    ClusterLayout layout = client.layout(topic == null ? null : List.of(topic), true);
    Set<String> hidden = new HashSet<>();
    for (var each : layout.topics()) {
      if (each.errorCode() != Errors.UNKNOWN_TOPIC_OR_PARTITION.code()) {
        RequestFailure.checkFor("Topic " + each.name(), each.errorCode());
      }
      if (topic == null && each.isInternal()) {
        hidden.add(each.name());
      }
    }
    return layout.partitions().stream()
        .filter(partition -> !hidden.contains(partition.topic()))
        .filter(wanted.filter())
        .toList();
  }

  private void rejoin(GroupMembership member) throws RequestFailure {
    assigned = member.join(NamedPartition.byTopic(known).keySet());
    var stored = new GroupAdmin(client).committed(requireNonNull(wanted.groupId()), true);
    Map<NamedPartition, Long> offsets = new HashMap<>();
    for (NamedPartition partition : assigned) {
      GroupAdmin.Committed committed = stored.get(partition);
      if (committed != null) {
        offsets.put(partition, committed.offset());
      }
    }
    fetcher.forgetAll();
    fetcher.seek(offsets);
    lastCommitted = offsets;
  }

  /** False if the group has moved on. */
  private boolean commit(GroupMembership member) throws RequestFailure {
    Map<NamedPartition, Long> positions = new HashMap<>(fetcher.positions());
    positions.keySet().retainAll(new HashSet<>(known));
    if (wanted.commits() && !positions.equals(lastCommitted)) {
      if (!member.commit(positions)) {
        return false;
      }
      lastCommitted = positions;
    }
    return true;
  }

  /** Leaves the group, and first commits unless some records never reached the user. */
  void end(boolean allWritten) throws RequestFailure {
    if (membership != null && started) {
      if (allWritten) {
        commit(membership);
      }
      membership.leave();
    }
  }
}
