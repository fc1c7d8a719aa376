package dev.freshet.server.console.ask;

import dev.freshet.server.controls.GroupReport;
import dev.freshet.server.partition.Partition;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogHome;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Asks for the state of all that a broker leads and coordinates. It reads no record. */
public record Survey(int maxGroups) implements Question<Survey.Answer> {
  /**
   * One broker's part of the cluster.
   *
   * @param sizeBytes of all its replicas
   * @param failedLogs the names of those that are offline, such as {@code orders-0}
   * @param allGroups false if some are still loading, or there are too many
   */
  public record Answer(
      long sizeBytes,
      List<Folder> folders,
      List<LogFacts> logs,
      List<String> failedLogs,
      List<GroupFacts> groups,
      boolean allGroups) {}

  /** The disk of a data folder. Both sizes are -1 if it has failed. */
  public record Folder(long usableBytes, long totalBytes) {}

  /**
   * A partition at its leader.
   *
   * @param endOffset the high watermark
   * @param appendedBytes counts up within one leader epoch
   */
  public record LogFacts(
      String topicId,
      int partition,
      int leaderEpoch,
      long startOffset,
      long stableOffset,
      long endOffset,
      long sizeBytes,
      long appendedBytes) {}

  /**
   * A group at its coordinator.
   *
   * @param consumers whether members take partitions for themselves, unlike Connect's workers and
   *     share consumers
   */
  public record GroupFacts(GroupReport report, boolean consumers, List<Commit> commits) {}

  /** A committed offset, or a share group's start offset with how many later records are done. */
  public record Commit(String topic, int partition, long offset, int doneBeyond) {}

  @Override
  public Class<Answer> answerType() {
    return Answer.class;
  }

  @Override
  public Answer answer(LocalBroker node) {
    // Commits come first, so that none is ahead of the end that it is compared with.
    GroupSurvey groups = new GroupSurvey(node);
    List<GroupFacts> found = groups.run(maxGroups);
    long totalBytes = 0;
    Set<LogHome> homes = new LinkedHashSet<>();
    List<String> failed = new ArrayList<>();
    List<LogFacts> logs = new ArrayList<>();
    for (Partition partition : node.partitions().all()) {
      homes.add(partition.log().home());
      long sizeBytes = sizeOf(partition);
      totalBytes += sizeBytes;
      if (Led.isReadable(partition)) {
        logs.add(factsOf(partition, sizeBytes));
      } else if (!partition.log().isOnline()) {
        failed.add(partition.log().id().name());
      }
    }
    List<Folder> folders = homes.stream().map(Survey::measure).toList();
    return new Answer(totalBytes, folders, logs, failed, found, groups.isComplete());
  }

  private static LogFacts factsOf(Partition partition, long sizeBytes) {
    Log log = partition.log();
    return new LogFacts(
        log.id().topicId(),
        log.id().partition(),
        partition.leaderEpoch(),
        log.startOffset(),
        log.stableEnd().offset(),
        log.highWatermark().offset(),
        sizeBytes,
        log.end().appendedBytes());
  }

  private static long sizeOf(Partition partition) {
    try {
      return partition.reader().sizeBytes();
    } catch (IOException offline) {
      return 0;
    }
  }

  private static Folder measure(LogHome home) {
    try {
      Disk disk = home.files().disk();
      return new Folder(disk.usableBytes(home.path()), disk.totalBytes(home.path()));
    } catch (IOException failed) {
      return new Folder(-1, -1);
    }
  }
}
