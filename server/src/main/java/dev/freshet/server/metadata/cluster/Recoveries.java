package dev.freshet.server.metadata.cluster;

import static dev.freshet.server.metadata.PartitionImage.NO_LEADER;
import static java.util.Objects.requireNonNull;

import dev.freshet.server.config.TopicSettings;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.Decision;
import dev.freshet.server.metadata.LogPositions.Position;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.cluster.Question.LogEnd;
import dev.freshet.server.metadata.cluster.Question.Report;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds leaders for partitions that have no trusted replica, from where the replicas say their logs
 * end. They say so again and again, so a new leading node needs nothing from the last. Its monitor
 * guards its state.
 */
final class Recoveries {
  private final Sessions sessions;
  private final Map<PartitionId, Map<Integer, Claim>> claims = new HashMap<>();

  /** It holds only while neither the broker nor the partition's leader has changed. */
  private record Claim(long brokerEpoch, LogEnd end) {}

  Recoveries(Sessions sessions) {
    this.sessions = sessions;
  }

  /** Takes note of a report, and gives its partitions that can now have a leader. */
  synchronized List<PartitionId> note(MetadataImage image, Report report) {
    List<PartitionId> ripe = new ArrayList<>();
    for (LogEnd end : report.ends()) {
      claims
          .computeIfAbsent(end.partition(), id -> new HashMap<>())
          .put(report.nodeId(), new Claim(report.epoch(), end));
      if (winner(image, end.partition()) != NO_LEADER) {
        ripe.add(end.partition());
      }
    }
    return ripe;
  }

  /** Gives the number of partitions that get a leader. */
  synchronized int elect(Decision decision, List<PartitionId> partitions) {
    var edits = new PartitionEdits(decision);
    for (PartitionId id : partitions) {
      int winner = winner(edits.image(), id);
      if (winner != NO_LEADER) {
        PartitionDraft draft =
            edits.draftOf(requireNonNull(edits.image().topic(id.topicId())), id.index());
        draft.impose(winner);
        edits.keep(draft);
      }
    }
    return edits.commit();
  }

  synchronized void forgetSettled(MetadataImage image) {
    claims.keySet().removeIf(id -> leaderless(image, id) == null);
  }

  private int winner(MetadataImage image, PartitionId id) {
    PartitionImage partition = leaderless(image, id);
    if (partition == null) {
      return NO_LEADER;
    }
    boolean unclean = allowsUnclean(image, requireNonNull(image.topic(id.topicId())));
    if (!unclean && !partition.eligible().isEmpty()) {
      return NO_LEADER;
    }
    List<Integer> awaited = unclean ? List.of() : awaited(image, partition);
    int winner = NO_LEADER;
    Position longest = null;
    for (int nodeId : partition.replicas()) {
      BrokerImage broker = image.broker(nodeId);
      LogEnd end = broker == null ? null : claimOf(broker, id, partition);
      Position position =
          end == null || partition.failed().contains(nodeId) ? null : end.position();
      // One that is still recovering may have the longest log, and will soon say.
      boolean aboutToSay = end == null && broker != null && sessions.isAlive(broker);
      if (aboutToSay || (position == null && awaited.contains(nodeId))) {
        return NO_LEADER;
      }
      if (position != null && (longest == null || position.compareTo(longest) > 0)) {
        longest = position;
        winner = nodeId;
      }
    }
    return winner;
  }

  /** If all the last candidates were wiped, any other replica may hold the most. */
  private static List<Integer> awaited(MetadataImage image, PartitionImage partition) {
    return partition.lastKnownEligible().isEmpty()
        ? partition.replicas().stream().filter(nodeId -> image.broker(nodeId) != null).toList()
        : partition.lastKnownEligible();
  }

  private @Nullable LogEnd claimOf(BrokerImage broker, PartitionId id, PartitionImage partition) {
    Claim claim = claims.getOrDefault(id, Map.of()).get(broker.nodeId());
    return claim != null
            && broker.isActive()
            && claim.brokerEpoch() == broker.epoch()
            && claim.end().leaderEpoch() == partition.leaderEpoch()
        ? claim.end()
        : null;
  }

  /** The partition, if it exists and has no leader. */
  static @Nullable PartitionImage leaderless(MetadataImage image, PartitionId id) {
    TopicImage topic = image.topic(id.topicId());
    PartitionImage partition =
        topic == null || id.index() >= topic.partitions().size()
            ? null
            : topic.partitions().get(id.index());
    return partition == null || partition.hasLeader() ? null : partition;
  }

  static boolean allowsUnclean(MetadataImage image, TopicImage topic) {
    return image
        .brokerConfig()
        .topicConfig(topic.configs())
        .get(TopicSettings.UNCLEAN_LEADER_ELECTION_ENABLE);
  }
}
