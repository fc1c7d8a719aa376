package dev.freshet.server.client;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;

/** Asks leaders for the offsets at the ends of their logs, or at a time. */
public final class OffsetLookup {
  /** Stands for a time after all records. */
  public static final long LATEST = -1;

  /** Stands for a time before all records. */
  public static final long EARLIEST = -2;

  private final ClusterClient client;
  private final boolean committedOnly;

  /** With {@code committedOnly}, a log ends where its first open transaction begins. */
  public OffsetLookup(ClusterClient client, boolean committedOnly) {
    this.client = client;
    this.committedOnly = committedOnly;
  }

  /**
   * The first offset at or after a time, or -1 if there is no such record. Partitions that have no
   * leader, or do not exist, are left out.
   */
  public Map<NamedPartition, Long> at(long timestamp, Collection<NamedPartition> partitions)
      throws RequestFailure {
    return client.retrying(
        () -> {
          Map<NamedPartition, Long> offsets = new TreeMap<>();
          ClusterLayout layout = client.layout(NamedPartition.byTopic(partitions).keySet(), false);
          for (var led : layout.byLeader(partitions).entrySet()) {
            var request = request(timestamp, led.getValue());
            var response = client.ask(led.getKey(), request, 7, new ListOffsetsResponseData());
            for (var topic : response.topics()) {
              for (var found : topic.partitions()) {
                var partition = new NamedPartition(topic.name(), found.partitionIndex());
                RequestFailure.checkFor(partition, found.errorCode());
                offsets.put(partition, found.offset());
              }
            }
          }
          return offsets;
        });
  }

  private ListOffsetsRequestData request(long timestamp, List<NamedPartition> partitions) {
    var request =
        new ListOffsetsRequestData()
            .setReplicaId(-1)
            .setIsolationLevel((byte) (committedOnly ? 1 : 0));
    NamedPartition.byTopic(partitions)
        .forEach(
            (name, indexes) -> {
              var topic = new ListOffsetsTopic().setName(name);
              for (int index : indexes) {
                topic
                    .partitions()
                    .add(
                        new ListOffsetsPartition()
                            .setPartitionIndex(index)
                            .setTimestamp(timestamp));
              }
              request.topics().add(topic);
            });
    return request;
  }
}
