package dev.freshet.server.api.groups;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartition;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopic;

/**
 * Translates OffsetFetch below version 8, which asks about one group, to and from the later form.
 */
final class SingleGroupOffsetFetch {
  private SingleGroupOffsetFetch() {}

  static OffsetFetchRequestGroup toGroup(OffsetFetchRequestData request) {
    var group = new OffsetFetchRequestGroup().setGroupId(request.groupId());
    if (request.topics() == null) {
      return group.setTopics(null);
    }
    for (var topic : request.topics()) {
      group
          .topics()
          .add(
              new OffsetFetchRequestTopics()
                  .setName(topic.name())
                  .setPartitionIndexes(topic.partitionIndexes()));
    }
    return group;
  }

  static OffsetFetchResponseData toResponse(
      short version, OffsetFetchRequestData request, OffsetFetchResponseGroup group) {
    if (group.errorCode() != 0 && version < 2) {
      return failEachPartition(request, group.errorCode());
    }
    var response = new OffsetFetchResponseData().setErrorCode(group.errorCode());
    for (var topic : group.topics()) {
      List<OffsetFetchResponsePartition> partitions = new ArrayList<>();
      for (var partition : topic.partitions()) {
        partitions.add(
            new OffsetFetchResponsePartition()
                .setPartitionIndex(partition.partitionIndex())
                .setCommittedOffset(partition.committedOffset())
                .setCommittedLeaderEpoch(partition.committedLeaderEpoch())
                .setMetadata(partition.metadata())
                .setErrorCode(partition.errorCode()));
      }
      response
          .topics()
          .add(new OffsetFetchResponseTopic().setName(topic.name()).setPartitions(partitions));
    }
    return response;
  }

  private static OffsetFetchResponseData failEachPartition(
      OffsetFetchRequestData request, short errorCode) {
    var response = new OffsetFetchResponseData();
    for (var asked : request.topics()) {
      var topic = new OffsetFetchResponseTopic().setName(asked.name());
      response.topics().add(topic);
      for (int index : asked.partitionIndexes()) {
        var partition = new OffsetFetchResponsePartition().setPartitionIndex(index);
        topic.partitions().add(partition.setCommittedOffset(-1).setErrorCode(errorCode));
      }
    }
    return response;
  }
}
