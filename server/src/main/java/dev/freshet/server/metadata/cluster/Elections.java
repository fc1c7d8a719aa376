package dev.freshet.server.metadata.cluster;

import dev.freshet.server.metadata.Decision;
import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.Refusal;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/** Decides on the elections that an operator asks for, and on the return of preferred leaders. */
public final class Elections {
  private Elections() {}

  /** The kinds of election. */
  public enum Type {
    /** Of the first replica, if it is in sync. */
    PREFERRED,
    /** Of any replica that runs, if there is no leader. It can lose committed records. */
    UNCLEAN
  }

  /** Gives each partition's new leader, in order. */
  public static List<Outcome<Integer>> hold(
      Decision decision, Type type, List<PartitionName> partitions) {
    var edits = new PartitionEdits(decision);
    List<Outcome<Integer>> outcomes = new ArrayList<>(partitions.size());
    for (PartitionName name : partitions) {
      try {
        PartitionDraft draft = edits.open(edits.image().topic(name.topic()), name.index());
        outcomes.add(Outcome.of(type == Type.PREFERRED ? preferred(draft) : unclean(draft)));
        edits.keep(draft);
      } catch (Refusal refusal) {
        outcomes.add(refusal.outcome());
      }
    }
    edits.commit();
    return outcomes;
  }

  private static int preferred(PartitionDraft draft) throws Refusal {
    int first = draft.before().replicas().get(0);
    if (draft.before().leader() == first) {
      throw new Refusal(Errors.ELECTION_NOT_NEEDED, "The preferred replica leads already.");
    }
    if (!canReturn(draft.before())) {
      throw new Refusal(
          Errors.PREFERRED_LEADER_NOT_AVAILABLE,
          "The preferred replica, on broker " + first + ", is not in sync.");
    }
    draft.handTo(first);
    return first;
  }

  private static int unclean(PartitionDraft draft) throws Refusal {
    PartitionImage partition = draft.before();
    if (partition.hasLeader()) {
      throw new Refusal(Errors.ELECTION_NOT_NEEDED, "The partition has a leader.");
    }
    for (List<Integer> candidates : List.of(partition.lastKnownEligible(), partition.replicas())) {
      for (int nodeId : candidates) {
        if (draft.canServe(nodeId)) {
          draft.impose(nodeId);
          return nodeId;
        }
      }
    }
    throw new Refusal(Errors.ELIGIBLE_LEADERS_NOT_AVAILABLE, "None of the replicas is up.");
  }

  /** Whether the preferred replica could lead, and does not. */
  static boolean canReturn(PartitionImage partition) {
    Integer first = partition.replicas().get(0);
    return partition.leader() != first && partition.isr().contains(first);
  }

  /** Gives the number of partitions whose leadership returns. */
  static int returnToPreferred(Decision decision) {
    var edits = new PartitionEdits(decision);
    edits.forEach(Elections::canReturn, draft -> draft.handTo(draft.before().replicas().get(0)));
    return edits.commit();
  }
}
