package dev.freshet.server.controls;

import dev.freshet.server.group.Standing;
import dev.freshet.server.group.Standings;
import dev.freshet.server.group.offsets.PartitionName;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.partition.Partition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;

/** Compares groups' committed offsets with the logs. It blocks, and changes nothing. */
final class GroupPositions {
  private final Nodes nodes;

  GroupPositions(Nodes nodes) {
    this.nodes = nodes;
  }

  /**
   * A group's position in every partition of some topics, in order.
   *
   * @param topics if empty, all that the group subscribes to, is assigned or has offsets in
   */
  List<Position> of(GroupReport group, Collection<String> topics) {
    String groupId = group.groupId();
    Standings offsets =
        Patience.resultOf(
            GroupFinder.coordinatorOf(nodes, groupId)
                .groups()
                .standings(groupId, group.protocol()));
    GroupFinder.check(offsets.error(), groupId);
    List<Position> positions = new ArrayList<>();
    for (String name : topics.isEmpty() ? topicsOf(group, offsets) : new TreeSet<>(topics)) {
      TopicImage topic = nodes.topic(name);
      for (int index = 0; index < topic.partitions().size(); index++) {
        positions.add(positionIn(topic, index, offsets));
      }
    }
    return positions;
  }

  private Set<String> topicsOf(GroupReport group, Standings offsets) {
    Set<String> names = new TreeSet<>();
    offsets.partitions().keySet().forEach(partition -> names.add(partition.topic()));
    for (GroupReport.Member member : group.members()) {
      names.addAll(member.topics());
      names.addAll(member.assignment().keySet());
    }
    MetadataImage image = nodes.image();
    names.removeIf(name -> image.topic(name) == null);
    return names;
  }

  private Position positionIn(TopicImage topic, int index, Standings offsets) {
    PartitionName name = new PartitionName(topic.name(), index);
    Standing standing = offsets.partitions().getOrDefault(name, new Standing(-1, 0));
    long committedOffset = standing.offset();
    Partition partition = nodes.partition(topic, index);
    Visibility visible = new Visibility(partition.log());
    long fromOffset = Math.max(committedOffset, partition.log().startOffset());
    return new Position(
        topic.name(),
        index,
        committedOffset,
        visible.stableOffset,
        visible.endOffset,
        new Standing(firstToConsume(partition, visible, fromOffset), standing.doneBeyond())
            .lagBehind(visible.endOffset),
        offsets.unstable().contains(name));
  }

  /** The end, if there is nothing to consume. */
  private static long firstToConsume(Partition partition, Visibility visible, long fromOffset) {
    AtomicLong first = new AtomicLong(visible.endOffset);
    try {
      partition
          .reader()
          .walk(
              fromOffset,
              visible.endOffset,
              (batch, cursor) -> {
                boolean skipped =
                    batch.isControl()
                        || batch.recordCount() == 0
                        || visible.statusOf(batch) == StoredRecord.Status.ABORTED;
                if (!skipped) {
                  first.set(Math.max(fromOffset, batch.baseOffset()));
                }
                return skipped;
              });
    } catch (IOException e) {
      throw new ControlException("Cannot read " + partition.log().id().name() + ": " + e, e);
    }
    return first.get();
  }
}
