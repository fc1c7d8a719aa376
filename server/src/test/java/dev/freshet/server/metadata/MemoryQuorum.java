package dev.freshet.server.metadata;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.runtime.Clock;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/**
 * One metadata log for several nodes, in memory. It elects nobody by itself. Every message travels
 * on the clock's timers, so a test on a manual clock has one thread and repeats exactly.
 */
public final class MemoryQuorum {
  private static final int MAX_ENTRY_BYTES = 4_000_000;
  private static final int NOBODY = -1;

  private final Clock clock;
  private final RandomGenerator random;
  private final Map<Integer, Member> members = new TreeMap<>();
  private final Set<Integer> cutOff = new HashSet<>();
  private final Map<Integer, Integer> latenciesMs = new HashMap<>();

  /** The entries after the snapshot. */
  private final List<byte[]> entries = new ArrayList<>();

  private byte[] snapshot;
  private long snapshotSequence;
  private long appendedBytes;
  private int leader = NOBODY;
  private double faultRate;

  public MemoryQuorum(Clock clock, RandomGenerator random) {
    this.clock = clock;
    this.random = random;
  }

  /** The log as one life of a node sees it. The node's last life hears no more. */
  public MetadataLog join(int nodeId) {
    var member = new Member(nodeId);
    Member last = members.put(nodeId, member);
    if (last != null) {
      last.closed = true;
    }
    return member;
  }

  public void elect(int nodeId) {
    leader = nodeId;
    members.values().forEach(Member::deliverSoon);
  }

  public void depose() {
    elect(NOBODY);
  }

  /** Drops all messages to and from a node, without an error. */
  public void cutOff(int nodeId) {
    cutOff.add(nodeId);
  }

  public void reconnect(int nodeId) {
    cutOff.remove(nodeId);
    members.values().forEach(Member::deliverSoon);
  }

  /** The time for a message between a node and the leader, in place of a millisecond. */
  public void setLatency(int nodeId, int ms) {
    latenciesMs.put(nodeId, ms);
  }

  /** The chance each that a request or an answer is lost, and that it comes again late. */
  public void setFaultRate(double chance) {
    faultRate = chance;
  }

  public long sequence() {
    return snapshotSequence + entries.size();
  }

  public long snapshotSequence() {
    return snapshotSequence;
  }

  public long appendedBytes() {
    return appendedBytes;
  }

  private boolean strikes() {
    return faultRate > 0 && random.nextDouble() < faultRate;
  }

  private final class Member implements MetadataLog {
    private final int nodeId;
    private MetadataLog.Follower follower;
    private long delivered;
    private boolean leads;
    private boolean closed;

    Member(int nodeId) {
      this.nodeId = nodeId;
    }

    @Override
    public void follow(MetadataLog.Follower follower) {
      this.follower = follower;
      deliverSoon();
    }

    private boolean isReachable() {
      return !closed && !cutOff.contains(nodeId);
    }

    private int latencyMs() {
      return nodeId == leader ? 1 : latenciesMs.getOrDefault(nodeId, 1);
    }

    void deliverSoon() {
      long upTo = sequence();
      clock.schedule(latencyMs(), () -> deliver(upTo));
    }

    private void deliver(long upTo) {
      while (follower != null && isReachable() && delivered < upTo) {
        if (delivered < snapshotSequence) {
          delivered = snapshotSequence;
          follower.snapshot(delivered, ByteBuffer.wrap(snapshot));
        } else {
          byte[] entry = entries.get((int) (delivered++ - snapshotSequence));
          follower.entry(delivered, ByteBuffer.wrap(entry));
        }
      }
      boolean next = nodeId == leader && (leads || delivered == sequence());
      if (follower != null && !closed && next != leads) {
        leads = next;
        follower.leads(next);
      }
    }

    @Override
    public CompletableFuture<Boolean> append(long sequence, byte[] entry) {
      assertThat(entry.length).as("the size of an entry").isLessThan(MAX_ENTRY_BYTES);
      return call(
          leading -> {
            if (sequence != sequence() + 1) {
              return completedFuture(false);
            }
            entries.add(entry);
            appendedBytes += entry.length;
            members.values().forEach(Member::deliverSoon);
            return completedFuture(true);
          });
    }

    @Override
    public CompletableFuture<Long> latestSequence() {
      return call(leading -> completedFuture(sequence()));
    }

    @Override
    public CompletableFuture<byte[]> ask(byte[] question) {
      assertThat(question.length).as("the size of a question").isLessThan(MAX_ENTRY_BYTES);
      return call(leading -> leading.follower.answer(question));
    }

    private <T> CompletableFuture<T> call(Function<Member, CompletableFuture<T>> request) {
      var result = new CompletableFuture<T>();
      if (isReachable()) {
        travel(
            () -> {
              Member leading = members.get(leader);
              if (leading == null || leading.closed || !leading.leads) {
                result.completeExceptionally(new IOException("No node leads"));
              } else if (leading.isReachable()) {
                var unused =
                    request
                        .apply(leading)
                        .whenComplete((answer, failure) -> reply(result, answer, failure));
              }
            });
      }
      return result;
    }

    private <T> void reply(CompletableFuture<T> result, T answer, Throwable failure) {
      travel(
          () -> {
            if (isReachable() && failure == null) {
              result.complete(answer);
            } else if (isReachable()) {
              result.completeExceptionally(failure);
            }
          });
    }

    private void travel(Runnable arrival) {
      if (!strikes()) {
        clock.schedule(latencyMs(), arrival);
      }
      if (strikes()) {
        clock.schedule(random.nextInt(2000), arrival);
      }
    }

    @Override
    public void compact(long sequence, byte[] state) {
      if (nodeId == leader && sequence > snapshotSequence) {
        // Late, so that only a node that is really behind misses entries.
        clock.schedule(
            100,
            () -> {
              if (sequence > snapshotSequence) {
                entries.subList(0, (int) (sequence - snapshotSequence)).clear();
                snapshotSequence = sequence;
                snapshot = state;
              }
            });
      }
    }

    @Override
    public void close() {
      closed = true;
    }
  }
}
