package dev.freshet.server.api.records;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.Partitions;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.folder.DataFolder;
import dev.freshet.storage.folder.LogStore;
import dev.freshet.storage.log.LogId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.message.DescribeLogDirsRequestData;
import org.apache.kafka.common.message.DescribeLogDirsRequestData.DescribableLogDirTopic;
import org.apache.kafka.common.message.DescribeLogDirsResponseData;
import org.apache.kafka.common.message.DescribeLogDirsResponseData.DescribeLogDirsPartition;
import org.apache.kafka.common.message.DescribeLogDirsResponseData.DescribeLogDirsResult;
import org.apache.kafka.common.message.DescribeLogDirsResponseData.DescribeLogDirsTopic;
import org.apache.kafka.common.protocol.Errors;

/** DescribeLogDirs. Version 4 adds the size of each disk; 5 says whether a folder is cordoned. */
final class DescribeLogDirsHandler implements Handler<DescribeLogDirsRequestData> {
  private final Partitions partitions;
  private final LogStore store;
  private final Executor ioPool;

  DescribeLogDirsHandler(Partitions partitions, LogStore store, Executor ioPool) {
    this.partitions = partitions;
    this.store = store;
    this.ioPool = ioPool;
  }

  Api<DescribeLogDirsRequestData> api() {
    return new Api<>(
        "DescribeLogDirs",
        35,
        1,
        5,
        2,
        () -> new DescribeLogDirsRequestData(),
        this,
        () -> DescribeLogDirsGuard.create());
  }

  @Override
  public CompletableFuture<DescribeLogDirsResponseData> handle(
      Call call, DescribeLogDirsRequestData request) {
    return CompletableFuture.supplyAsync(
        () -> {
          Collection<Partition> wanted = wantedBy(request);
          DescribeLogDirsResponseData response = new DescribeLogDirsResponseData();
          for (DataFolder folder : store.folders()) {
            response.results().add(describe(folder, wanted));
          }
          return response;
        },
        ioPool);
  }

  private Collection<Partition> wantedBy(DescribeLogDirsRequestData request) {
    if (request.topics() == null) {
      return partitions.all();
    }
    Set<Partition> wanted = new LinkedHashSet<>();
    for (DescribableLogDirTopic topic : request.topics()) {
      for (int index : topic.partitions()) {
        Optional.ofNullable(partitions.replica(topic.topic(), index)).ifPresent(wanted::add);
      }
    }
    return wanted;
  }

  private static DescribeLogDirsResult describe(DataFolder folder, Collection<Partition> wanted) {
    DescribeLogDirsResult result = new DescribeLogDirsResult().setLogDir(folder.path().toString());
    try {
      Disk disk = folder.files().disk();
      result
          .setTotalBytes(disk.totalBytes(folder.path()))
          .setUsableBytes(disk.usableBytes(folder.path()));
    } catch (IOException e) {
      return result.setErrorCode(Errors.KAFKA_STORAGE_ERROR.code());
    }
    Map<String, DescribeLogDirsTopic> topics = new TreeMap<>();
    for (Partition partition : wanted) {
      LogId id = partition.log().id();
      long sizeBytes = partition.log().home().equals(folder) ? sizeOf(partition) : -1;
      if (sizeBytes >= 0) {
        topics
            .computeIfAbsent(id.topic(), name -> new DescribeLogDirsTopic().setName(name))
            .partitions()
            .add(
                new DescribeLogDirsPartition()
                    .setPartitionIndex(id.partition())
                    .setPartitionSize(sizeBytes));
      }
    }
    return result.setTopics(new ArrayList<>(topics.values()));
  }

  /** Negative for a partition that is offline, which is left out as Kafka leaves it out. */
  private static long sizeOf(Partition partition) {
    try {
      return partition.reader().sizeBytes();
    } catch (IOException offline) {
      return -1;
    }
  }
}
