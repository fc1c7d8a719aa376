package dev.freshet.server.share;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.runtime.Futures;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The share sessions of one broker. A session ends when its member closes it or its connection
 * goes, and whatever the member holds is then released. The monitor guards them.
 */
public final class ShareSessions {
  public static final int OPENING_EPOCH = 0;
  public static final int CLOSING_EPOCH = -1;

  /** So much of a group id takes the room of one partition. */
  private static final int CHARACTERS_PER_PARTITION = 64;

  /** A request's session, or why it has none. */
  public record Turn(Errors error, @Nullable ShareSession session) {
    private static Turn refused(Errors error) {
      return new Turn(error, null);
    }
  }

  private final int maxSessions;
  private final int maxPartitions;
  private final Map<Holder, ShareSession> byHolder = new HashMap<>();
  private final Map<CompletionStage<Void>, Set<ShareSession>> byConnection = new HashMap<>();
  private int partitionCount;

  /** The partitions are counted over all sessions. A client may name some that do not exist. */
  public ShareSessions(int maxSessions, int maxPartitions) {
    this.maxPartitions = maxPartitions;
    this.maxSessions = maxSessions;
  }

  /** A member that has a session already begins it anew, and keeps its locks. */
  public Turn open(Holder holder, CompletionStage<Void> connectionEnd) {
    ShareSession session;
    boolean newConnection;
    synchronized (this) {
      session = byHolder.get(holder);
      if (session != null) {
        detach(session);
        session.connectionEnd = connectionEnd;
      } else if (byHolder.size() < maxSessions
          && weightOf(holder) <= maxPartitions - partitionCount) {
        partitionCount += weightOf(holder);
        session = new ShareSession(holder, connectionEnd);
        byHolder.put(holder, session);
      } else {
        return Turn.refused(Errors.SHARE_SESSION_LIMIT_REACHED);
      }
      session.nextEpoch = 1;
      newConnection = !byConnection.containsKey(connectionEnd);
      byConnection.computeIfAbsent(connectionEnd, unused -> new HashSet<>()).add(session);
    }
    if (newConnection) {
      connectionEnd.thenRun(() -> disconnected(connectionEnd));
    }
    return new Turn(Errors.NONE, session);
  }

  /** Admits a later request of a session. After the closing one, {@link #close} must follow. */
  public synchronized Turn resume(Holder holder, int epoch) {
    ShareSession session = byHolder.get(holder);
    if (epoch != OPENING_EPOCH && session == null) {
      return Turn.refused(Errors.SHARE_SESSION_NOT_FOUND);
    }
    if (session == null || (epoch != CLOSING_EPOCH && epoch != session.nextEpoch)) {
      return Turn.refused(Errors.INVALID_SHARE_SESSION_EPOCH);
    }
    session.nextEpoch = session.nextEpoch == Integer.MAX_VALUE ? 1 : session.nextEpoch + 1;
    return new Turn(Errors.NONE, session);
  }

  /**
   * Changes a session's partitions and returns them in order; null if there is no room for them.
   */
  public synchronized @Nullable List<PartitionId> update(
      ShareSession session, Collection<PartitionId> added, Collection<PartitionId> forgotten) {
    if (session.closed) {
      return List.of();
    }
    if (added.stream().filter(each -> !session.partitions.contains(each)).count()
        > maxPartitions - partitionCount) {
      return null;
    }
    partitionCount -= session.partitions.size();
    session.partitions.addAll(added);
    forgotten.forEach(session.partitions::remove);
    partitionCount += session.partitions.size();
    return List.copyOf(session.partitions);
  }

  /** The partitions of a member's session, if it has one. */
  public synchronized List<PartitionId> partitionsOf(Holder holder) {
    ShareSession session = byHolder.get(holder);
    return session == null ? List.of() : List.copyOf(session.partitions);
  }

  /** Notes that a member is about to get records; false if it is too late for that. */
  public synchronized boolean lend(ShareSession session, SharePartition lender) {
    if (!session.closed
        && session.lenders.add(lender)
        && session.lenders.size() > 2 * session.liveLenders) {
      session.lenders.removeIf(each -> each.ending() != Errors.NONE);
      session.liveLenders = session.lenders.size();
    }
    return !session.closed;
  }

  /** Completes once the release of the member's records is stored, or has failed to be. */
  public CompletableFuture<List<Errors>> close(ShareSession session) {
    return release(session.holder, remove(session));
  }

  private void disconnected(CompletionStage<Void> connectionEnd) {
    Map<Holder, List<SharePartition>> lenders = new HashMap<>();
    synchronized (this) {
      for (ShareSession session : requireNonNull(byConnection.remove(connectionEnd))) {
        lenders.put(session.holder, remove(session));
      }
    }
    lenders.forEach(
        (holder, own) -> {
          var unused = release(holder, own);
        });
  }

  private static CompletableFuture<List<Errors>> release(
      Holder holder, List<SharePartition> lenders) {
    return Futures.allOf(lenders.stream().map(each -> each.releaseAll(holder)).toList());
  }

  private synchronized List<SharePartition> remove(ShareSession session) {
    if (session.closed) {
      return List.of();
    }
    session.closed = true;
    byHolder.remove(session.holder);
    partitionCount -= weightOf(session.holder);
    detach(session);
    return List.copyOf(session.lenders);
  }

  private static int weightOf(Holder holder) {
    return holder.groupId().length() / CHARACTERS_PER_PARTITION;
  }

  private void detach(ShareSession session) {
    partitionCount -= session.partitions.size();
    session.partitions.clear();
    Set<ShareSession> neighbours = byConnection.get(session.connectionEnd);
    if (neighbours != null) {
      neighbours.remove(session);
    }
  }
}
