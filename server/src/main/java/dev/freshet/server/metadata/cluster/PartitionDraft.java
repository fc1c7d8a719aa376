package dev.freshet.server.metadata.cluster;

import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * The next state of one partition. Whatever is changed, {@link #settle} then restores the rules of
 * leadership, so they are written down only here.
 */
final class PartitionDraft {
  final TopicImage topic;
  final int index;
  private final MetadataImage image;
  private final PartitionImage before;

  private List<Integer> replicas;
  private List<Integer> adding;
  private List<Integer> removing;
  private List<Integer> isr;
  private List<Integer> eligible;
  private List<Integer> lastKnown;
  private List<Integer> failed;
  private int leader;
  private boolean touched;

  PartitionDraft(MetadataImage image, TopicImage topic, int index, PartitionImage before) {
    this.image = image;
    this.topic = topic;
    this.index = index;
    this.before = before;
    replicas = before.replicas();
    adding = before.adding();
    removing = before.removing();
    isr = before.isr();
    eligible = before.eligible();
    lastKnown = before.lastKnownEligible();
    failed = before.failed();
    leader = before.leader();
  }

  PartitionImage before() {
    return before;
  }

  /** Raises the partition epoch even if nothing else changes. */
  void touch() {
    touched = true;
  }

  /** Whether a replica's broker is active and its log is online. */
  boolean canServe(int nodeId) {
    return image.isActive(nodeId) && !failed.contains(nodeId);
  }

  /** Those who leave hold all that is committed, and stay eligible while too few remain. */
  void setIsr(Collection<Integer> members) {
    eligible = joined(without(isr, members), without(eligible, members));
    lastKnown = without(lastKnown, members);
    isr = within(replicas, members);
  }

  /** The replica may have lost its latest records. */
  void distrust(int nodeId) {
    List<Integer> it = List.of(nodeId);
    if (isr.contains(nodeId) || eligible.contains(nodeId)) {
      lastKnown = joined(it, lastKnown);
    }
    isr = without(isr, it);
    eligible = without(eligible, it);
  }

  /** The replica may have lost everything, so it is not worth waiting for. */
  void disown(int nodeId) {
    distrust(nodeId);
    lastKnown = without(lastKnown, List.of(nodeId));
  }

  /** The replica is out of service until its broker registers again. */
  void markFailed(int nodeId) {
    distrust(nodeId);
    failed = joined(failed, List.of(nodeId));
  }

  void clearFailed(int nodeId) {
    failed = without(failed, List.of(nodeId));
  }

  /** Hands leadership to a member of the in-sync set. */
  void handTo(int nodeId) {
    leader = nodeId;
  }

  /** Makes a leader of a replica that is not trusted. Its log becomes the truth. */
  void impose(int nodeId) {
    leader = nodeId;
    isr = List.of(nodeId);
    eligible = List.of();
    lastKnown = List.of();
  }

  /** Starts a reassignment, or gives the one under way another target. */
  void reassign(List<Integer> target) {
    List<Integer> filled = without(replicas, adding);
    // A replica of an earlier target may by now be the only one that holds everything.
    List<Integer> held = joined(filled, within(adding, joined(isr, joined(eligible, lastKnown))));
    adding = without(target, filled);
    removing = without(held, target);
    keepOnly(joined(target, removing));
  }

  /** Whether the replicas that are being added can go without the best log going with them. */
  boolean canCancel() {
    List<Integer> trusted = joined(isr, eligible);
    return trusted.isEmpty()
        ? within(lastKnown, adding).isEmpty()
        : !without(trusted, adding).isEmpty();
  }

  void cancelReassignment() {
    keepOnly(without(replicas, adding));
    adding = List.of();
    removing = List.of();
  }

  /** The partition as it shall be; {@link #before} itself if nothing changed. */
  PartitionImage settle() {
    List<Integer> serving = isr.stream().filter(this::canServe).toList();
    BrokerImage leading = image.broker(leader);
    boolean irreplaceable = serving.isEmpty() && isr.contains(leader);
    setIsr(irreplaceable && leading != null && leading.isStopping() ? List.of(leader) : serving);
    if (!isr.contains(leader)) {
      elect();
    }
    finishReassignment();
    if (isr.size() >= image.minInSyncReplicas(topic, with(0, 0))) {
      eligible = List.of();
      lastKnown = List.of();
    }
    if (!touched && with(before.leaderEpoch(), before.partitionEpoch()).equals(before)) {
      return before;
    }
    // A removed replica loses its log, so the leader must forget how far that had come.
    boolean newEpoch = leader != before.leader() || !replicas.containsAll(before.replicas());
    return with(before.leaderEpoch() + (newEpoch ? 1 : 0), before.partitionEpoch() + 1);
  }

  private void elect() {
    if (isr.isEmpty()) {
      List<Integer> candidates = replicas.size() == 1 ? replicas : eligible;
      setIsr(candidates.stream().filter(this::canServe).limit(1).toList());
    }
    leader = isr.isEmpty() ? PartitionImage.NO_LEADER : isr.get(0);
  }

  private void finishReassignment() {
    if ((adding.isEmpty() && removing.isEmpty()) || !isr.containsAll(adding)) {
      return;
    }
    List<Integer> target = without(replicas, removing);
    List<Integer> staying = within(target, isr);
    var finished = new PartitionImage(target, staying, leader, 0, 0);
    if (removing.isEmpty() || staying.size() >= image.minInSyncReplicas(topic, finished)) {
      keepOnly(target);
      adding = List.of();
      removing = List.of();
      leader = isr.contains(leader) ? leader : isr.get(0);
    }
  }

  private void keepOnly(List<Integer> next) {
    replicas = next;
    isr = within(next, isr);
    eligible = within(eligible, next);
    lastKnown = within(lastKnown, next);
    failed = within(failed, next);
  }

  private PartitionImage with(int leaderEpoch, int partitionEpoch) {
    return new PartitionImage(
        replicas,
        isr,
        leader,
        leaderEpoch,
        partitionEpoch,
        adding,
        removing,
        eligible,
        lastKnown,
        failed);
  }

  private static List<Integer> within(List<Integer> ordered, Collection<Integer> kept) {
    return kept.containsAll(ordered) ? ordered : ordered.stream().filter(kept::contains).toList();
  }

  private static List<Integer> without(List<Integer> ordered, Collection<Integer> dropped) {
    return Collections.disjoint(ordered, dropped)
        ? ordered
        : ordered.stream().filter(nodeId -> !dropped.contains(nodeId)).toList();
  }

  private static List<Integer> joined(List<Integer> first, List<Integer> then) {
    return then.isEmpty()
        ? first
        : Stream.concat(first.stream(), then.stream()).distinct().toList();
  }
}
