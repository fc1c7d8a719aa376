package dev.freshet.server.controls;

import dev.freshet.server.api.Call;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Knows over which connection each group member last spoke, and so which members would have kept up
 * their heartbeats through time that is skipped. Its monitor guards it.
 */
final class Presence {
  /** Members that have gone are never heard of again, so the ones heard longest ago make room. */
  private static final int MAX_MEMBERS = 100_000;

  /** Where a member sends its heartbeats. */
  record Line(int nodeId, String heartbeatApi) {}

  private record Member(String groupId, String memberId) {}

  /** Words are numbered in the order in which they were heard. */
  private record Word(
      long number, long firstNumber, InetSocketAddress from, String clientId, Line line) {}

  private final Map<Member, Word> lastWords = new LinkedHashMap<>(16, 0.75f, true);
  private final AtomicLong wordCount = new AtomicLong();
  private long resetAfter;

  /** A member that is waiting to be told its id gives an empty one. */
  synchronized void heard(String groupId, String memberId, Call call, Line line) {
    long number = wordCount.incrementAndGet();
    lastWords.compute(
        new Member(groupId, memberId),
        (member, last) ->
            new Word(
                number,
                last == null ? number : last.firstNumber(),
                call.peer().address(),
                call.clientId(),
                line));
    if (lastWords.size() > MAX_MEMBERS) {
      lastWords.remove(lastWords.keySet().iterator().next());
    }
  }

  /** A join is being answered, with the member's id unless it failed. */
  synchronized void named(String groupId, String memberId, Call call, Line line) {
    lastWords.computeIfPresent(
        new Member(groupId, ""),
        (nameless, last) -> last.from().equals(call.peer().address()) ? null : last);
    if (!memberId.isEmpty()) {
      heard(groupId, memberId, call, line);
    }
  }

  synchronized void noteReset() {
    resetAfter = wordCount.get();
  }

  synchronized boolean isFromBeforeReset(String groupId, String memberId) {
    Word last = lastWords.get(new Member(groupId, memberId));
    return last != null && last.firstNumber() <= resetAfter;
  }

  /** Tests whether a member of a group has lost its connection, or has its heartbeats refused. */
  BiPredicate<String, String> silentOn(List<Host> hosts, Faults faults) {
    hosts.forEach(Host::settleConnections);
    long heardBefore = wordCount.get(); // Later words may come over newer connections.
    Set<InetSocketAddress> open = new HashSet<>();
    hosts.forEach(host -> open.addAll(host.clientAddresses()));
    return (groupId, memberId) -> {
      Word last = lastWordOf(groupId, memberId);
      return last == null
          || (last.number() <= heardBefore && !open.contains(last.from()))
          || faults.blocks(last.line().nodeId(), last.line().heartbeatApi(), last.clientId());
    };
  }

  private synchronized @Nullable Word lastWordOf(String groupId, String memberId) {
    Word last = lastWords.get(new Member(groupId, memberId));
    return last != null ? last : lastWords.get(new Member(groupId, ""));
  }
}
