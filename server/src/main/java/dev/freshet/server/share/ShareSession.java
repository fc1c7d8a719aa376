package dev.freshet.server.share;

import dev.freshet.server.group.record.PartitionId;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletionStage;

/** One member's dealings with this broker. The monitor of {@link ShareSessions} guards it. */
public final class ShareSession {
  final Holder holder;
  final Set<PartitionId> partitions = new TreeSet<>();

  /** Where it may hold records, which includes partitions that it has since given up. */
  final Set<SharePartition> lenders = new HashSet<>();

  CompletionStage<Void> connectionEnd;
  int nextEpoch;
  boolean closed;

  /** How many lenders were left when those that have ended were last taken out. */
  int liveLenders;

  ShareSession(Holder holder, CompletionStage<Void> connectionEnd) {
    this.holder = holder;
    this.connectionEnd = connectionEnd;
  }

  public Holder holder() {
    return holder;
  }
}
