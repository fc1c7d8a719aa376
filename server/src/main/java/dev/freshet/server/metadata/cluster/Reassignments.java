package dev.freshet.server.metadata.cluster;

import dev.freshet.server.metadata.Decision;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.Placement;
import dev.freshet.server.metadata.Refusal;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Decides on moving replicas. The new ones are added beside the old, and the old go with whichever
 * later change finds the new ones in sync.
 */
public final class Reassignments {
  private Reassignments() {}

  /**
   * Where a partition shall live.
   *
   * @param replicas null to cancel the move that is under way
   */
  public record Move(PartitionName partition, @Nullable List<Integer> replicas) {}

  /** Gives an outcome for each move, in order. */
  public static List<Outcome<Move>> start(Decision decision, List<Move> moves, boolean mayResize) {
    var edits = new PartitionEdits(decision);
    List<Outcome<Move>> outcomes = new ArrayList<>(moves.size());
    for (Move move : moves) {
      try {
        PartitionName name = move.partition();
        PartitionDraft draft = edits.open(edits.image().topic(name.topic()), name.index());
        List<Integer> target = move.replicas();
        if (target == null) {
          cancel(edits.image(), draft);
        } else {
          check(edits.image(), draft.before(), target, mayResize);
          draft.reassign(target);
        }
        edits.keep(draft);
        outcomes.add(Outcome.of(move));
      } catch (Refusal refusal) {
        outcomes.add(refusal.outcome());
      }
    }
    edits.commit();
    return outcomes;
  }

  private static void check(
      MetadataImage image, PartitionImage partition, List<Integer> target, boolean mayResize)
      throws Refusal {
    Placement.check(image, target);
    int count = partition.targetReplicas().size();
    if (!mayResize && target.size() != count) {
      throw new Refusal(
          Errors.INVALID_REPLICATION_FACTOR,
          "The replication factor would change from %d to %d, which the request forbids."
              .formatted(count, target.size()));
    }
  }

  private static void cancel(MetadataImage image, PartitionDraft draft) throws Refusal {
    if (!draft.before().isReassigning()) {
      throw new Refusal(Errors.NO_REASSIGNMENT_IN_PROGRESS, "The partition is not being moved.");
    }
    if (!draft.canCancel() && !Recoveries.allowsUnclean(image, draft.topic)) {
      throw new Refusal(
          Errors.INVALID_REPLICA_ASSIGNMENT,
          "Cancelling would lose records that only the new replicas hold. Wait until an old one is in sync.");
    }
    draft.cancelReassignment();
  }
}
