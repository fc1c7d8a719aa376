package dev.freshet.server.client;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteGroupsResponseData;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Lists, describes and deletes groups, and reads and writes their offsets. Each call retries. */
public final class GroupAdmin {
  private final ClusterClient client;

  public GroupAdmin(ClusterClient client) {
    this.client = client;
  }

  /** A committed offset. The leader epoch is -1 if the consumer gave none. */
  public record Committed(long offset, int leaderEpoch) {}

  /** The groups of every broker, of all kinds, sorted by id. */
  public List<ListedGroup> list() throws RequestFailure {
    return client.retrying(
        () -> {
          Map<String, ListedGroup> groups = new TreeMap<>();
          for (BrokerAddress broker : client.layout(List.of(), false).brokers()) {
            var response =
                client.ask(broker, new ListGroupsRequestData(), 5, new ListGroupsResponseData());
            RequestFailure.checkFor(broker, response.errorCode());
            response.groups().forEach(group -> groups.put(group.groupId(), group));
          }
          return List.copyOf(groups.values());
        });
  }

  /** Fails with {@code GROUP_ID_NOT_FOUND} if there is no such group. */
  public GroupDescription describe(String groupId) throws RequestFailure {
    return client.retrying(
        () -> {
          BrokerAddress coordinator = client.coordinatorOf(groupId);
          var request = new ConsumerGroupDescribeRequestData().setGroupIds(List.of(groupId));
          var response = new ConsumerGroupDescribeResponseData();
          var group = client.ask(coordinator, request, 0, response).groups().get(0);
          if (group.errorCode() == Errors.GROUP_ID_NOT_FOUND.code()
              || group.errorCode() == Errors.UNSUPPORTED_VERSION.code()) {
            return describeClassic(coordinator, groupId);
          }
          RequestFailure.check(group.errorCode(), group.errorMessage());
          return GroupDescription.of(coordinator, group);
        });
  }

  private GroupDescription describeClassic(BrokerAddress coordinator, String groupId)
      throws RequestFailure {
    var request = new DescribeGroupsRequestData().setGroups(List.of(groupId));
    var group =
        client.ask(coordinator, request, 6, new DescribeGroupsResponseData()).groups().get(0);
    RequestFailure.check(group.errorCode(), group.errorMessage());
    return GroupDescription.of(coordinator, group);
  }

  public void delete(String groupId) throws RequestFailure {
    var request = new DeleteGroupsRequestData().setGroupsNames(List.of(groupId));
    client.retrying(
        () -> {
          var response =
              client.ask(client.coordinatorOf(groupId), request, 2, new DeleteGroupsResponseData());
          for (var result : response.results()) {
            RequestFailure.check(result.errorCode(), null);
          }
          return response;
        });
  }

  /**
   * All of a group's offsets, sorted.
   *
   * @param stable whether to wait for transactions that are about to change them
   */
  public Map<NamedPartition, Committed> committed(String groupId, boolean stable)
      throws RequestFailure {
    var request =
        new OffsetFetchRequestData()
            .setRequireStable(stable)
            .setGroups(List.of(new OffsetFetchRequestGroup().setGroupId(groupId).setTopics(null)));
    return client.retrying(
        () -> {
          var response =
              client.ask(client.coordinatorOf(groupId), request, 9, new OffsetFetchResponseData());
          var group = response.groups().get(0);
          RequestFailure.checkFor("Group " + groupId, group.errorCode());
          Map<NamedPartition, Committed> offsets = new TreeMap<>();
          for (var topic : group.topics()) {
            for (var each : topic.partitions()) {
              var partition = new NamedPartition(topic.name(), each.partitionIndex());
              RequestFailure.checkFor(partition, each.errorCode());
              if (each.committedOffset() >= 0) {
                offsets.put(
                    partition, new Committed(each.committedOffset(), each.committedLeaderEpoch()));
              }
            }
          }
          return offsets;
        });
  }

  /** Sets the offsets of a group that has no members. */
  public void commit(String groupId, Map<NamedPartition, Long> offsets) throws RequestFailure {
    commit(new OffsetCommitRequestData().setGroupId(groupId), offsets);
  }

  /** Adds the offsets to a request that says who commits them. */
  void commit(OffsetCommitRequestData request, Map<NamedPartition, Long> offsets)
      throws RequestFailure {
    Map<String, OffsetCommitRequestTopic> topics = new TreeMap<>();
    offsets.forEach(
        (partition, offset) ->
            topics
                .computeIfAbsent(
                    partition.topic(), name -> new OffsetCommitRequestTopic().setName(name))
                .partitions()
                .add(
                    new OffsetCommitRequestPartition()
                        .setPartitionIndex(partition.index())
                        .setCommittedOffset(offset)));
    request.setTopics(List.copyOf(topics.values()));
    client.retrying(
        () -> {
          BrokerAddress coordinator = client.coordinatorOf(request.groupId());
          var response = client.ask(coordinator, request, 9, new OffsetCommitResponseData());
          for (var topic : response.topics()) {
            for (var each : topic.partitions()) {
              RequestFailure.checkFor(
                  new NamedPartition(topic.name(), each.partitionIndex()), each.errorCode());
            }
          }
          return response;
        });
  }
}
