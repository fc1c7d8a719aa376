package dev.freshet.server.metadata.cluster;

import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.LogPositions;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.MetadataListener;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.cluster.Question.LogEnd;
import dev.freshet.server.metadata.cluster.Question.Report;
import dev.freshet.server.runtime.Clock;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Tells the controller what only this broker knows of its logs: which have failed, and where those
 * without a leader end. Its monitor guards its state.
 */
final class ReplicaReports implements MetadataListener {
  private static final long REPEAT_MS = 1000;
  private static final int ENDS_PER_REPORT = 10_000;

  private final Controller controller;
  private final Line line;
  private final Clock clock;
  private final int nodeId;
  private final long epoch;
  private final Map<Uuid, List<PartitionId>> leaderless = new LinkedHashMap<>();
  private final Set<PartitionId> failures = new LinkedHashSet<>();
  private @Nullable LogPositions positions;
  private long nextReportMs = Long.MIN_VALUE;
  private boolean storingFailures;

  ReplicaReports(Controller controller, Line line, Clock clock, long epoch) {
    this.controller = controller;
    this.line = line;
    this.clock = clock;
    this.nodeId = controller.image().brokerConfig().nodeId();
    this.epoch = epoch;
  }

  synchronized void start(LogPositions recovered) {
    positions = recovered;
  }

  @Override
  public synchronized void onChange(
      MetadataImage next, List<TopicImage> changed, List<TopicImage> deleted) {
    for (TopicImage topic : deleted) {
      leaderless.remove(topic.id());
    }
    for (TopicImage topic : changed) {
      leaderless.remove(topic.id());
      for (int index = 0; index < topic.partitions().size(); index++) {
        PartitionImage partition = topic.partitions().get(index);
        if (!partition.hasLeader() && partition.replicas().contains(nodeId)) {
          leaderless
              .computeIfAbsent(topic.id(), id -> new ArrayList<>())
              .add(new PartitionId(topic.id(), index));
          nextReportMs = Long.MIN_VALUE;
        }
      }
    }
  }

  void sendIfDue() {
    storeFailures();
    List<LogEnd> ends = dueEnds();
    for (int from = 0; from < ends.size(); from += ENDS_PER_REPORT) {
      List<LogEnd> some = ends.subList(from, Math.min(ends.size(), from + ENDS_PER_REPORT));
      var unused = line.ask(new Report(nodeId, epoch, some));
    }
  }

  private synchronized List<LogEnd> dueEnds() {
    // Every listener has seen this image, so the logs of these partitions no longer grow.
    MetadataImage image = controller.image();
    List<LogEnd> ends = new ArrayList<>();
    if (positions == null || !image.isActive(nodeId) || clock.monotonicMs() < nextReportMs) {
      return ends;
    }
    nextReportMs = clock.monotonicMs() + REPEAT_MS;
    for (List<PartitionId> ofTopic : leaderless.values()) {
      for (PartitionId id : ofTopic) {
        PartitionImage partition = Recoveries.leaderless(image, id);
        if (partition != null) {
          ends.add(new LogEnd(id, partition.leaderEpoch(), positions.of(id.topicId(), id.index())));
        }
      }
    }
    return ends;
  }

  /** It is stored with the next heartbeat, together with the others of a disk that has failed. */
  synchronized void failed(PartitionId partition) {
    failures.add(partition);
  }

  synchronized boolean failuresAreStored() {
    return failures.isEmpty();
  }

  private void storeFailures() {
    List<PartitionId> batch = takeFailures();
    if (!batch.isEmpty()) {
      var unused =
          controller
              .decide(
                  decision -> {
                    IsrRules.editOwn(decision, nodeId, epoch, batch, PartitionDraft::markFailed);
                    return batch;
                  })
              .exceptionally(failure -> List.of())
              .thenAccept(this::stored);
    }
  }

  private synchronized List<PartitionId> takeFailures() {
    if (storingFailures) {
      return List.of();
    }
    storingFailures = !failures.isEmpty();
    return List.copyOf(failures);
  }

  private synchronized void stored(List<PartitionId> batch) {
    batch.forEach(failures::remove);
    storingFailures = false;
  }
}
