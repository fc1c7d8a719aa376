package dev.freshet.server.metadata.cluster;

import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.Decision;
import dev.freshet.server.metadata.IsrChange;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import org.apache.kafka.common.protocol.Errors;

/** Decides on what leaders and replicas report about their partitions. */
final class IsrRules {
  private IsrRules() {}

  /** Gives an error for each change, in order. */
  static List<Errors> alter(Decision decision, int nodeId, long epoch, List<IsrChange> changes) {
    var edits = new PartitionEdits(decision);
    if (!isCurrent(edits.image(), nodeId, epoch)) {
      return Collections.nCopies(changes.size(), Errors.STALE_BROKER_EPOCH);
    }
    List<Errors> errors = new ArrayList<>(changes.size());
    for (IsrChange change : changes) {
      errors.add(alter(edits, nodeId, change));
    }
    edits.commit();
    return errors;
  }

  private static Errors alter(PartitionEdits edits, int nodeId, IsrChange change) {
    TopicImage topic = edits.image().topic(change.topicId());
    if (topic == null) {
      return Errors.UNKNOWN_TOPIC_ID;
    }
    if (change.partition() < 0 || change.partition() >= topic.partitions().size()) {
      return Errors.UNKNOWN_TOPIC_OR_PARTITION;
    }
    PartitionDraft draft = edits.draftOf(topic, change.partition());
    PartitionImage partition = draft.before();
    Set<Integer> members = change.isr().keySet();
    if (change.leaderEpoch() != partition.leaderEpoch()) {
      return Errors.FENCED_LEADER_EPOCH;
    }
    if (change.partitionEpoch() != partition.partitionEpoch()) {
      return Errors.INVALID_UPDATE_VERSION;
    }
    if (partition.leader() != nodeId
        || !members.contains(nodeId)
        || !partition.replicas().containsAll(members)) {
      return Errors.INVALID_REQUEST;
    }
    // Members need no check: a restart or a fence takes them out, and raises the partition epoch.
    boolean admissible = true;
    for (var member : change.isr().entrySet()) {
      admissible &=
          partition.isr().contains(member.getKey())
              || (draft.canServe(member.getKey())
                  && isCurrent(edits.image(), member.getKey(), member.getValue()));
    }
    if (admissible) {
      draft.setIsr(members);
    }
    // Also on a refusal: a late copy of this request must not succeed once the replica is back.
    draft.touch();
    edits.keep(draft);
    return admissible ? Errors.NONE : Errors.INELIGIBLE_REPLICA;
  }

  /** Applies what a broker says of its own replicas, unless it has started again since. */
  static void editOwn(
      Decision decision,
      int nodeId,
      long epoch,
      List<PartitionId> partitions,
      ObjIntConsumer<PartitionDraft> edit) {
    if (!isCurrent(decision.before(), nodeId, epoch)) {
      return;
    }
    var edits = new PartitionEdits(decision);
    for (PartitionId id : partitions) {
      TopicImage topic = edits.image().topic(id.topicId());
      if (topic != null && topic.partitions().get(id.index()).replicas().contains(nodeId)) {
        PartitionDraft draft = edits.draftOf(topic, id.index());
        edit.accept(draft, nodeId);
        edits.keep(draft);
      }
    }
    edits.commit();
  }

  static boolean isCurrent(MetadataImage image, int nodeId, long epoch) {
    BrokerImage broker = image.broker(nodeId);
    return broker != null && broker.epoch() == epoch;
  }
}
