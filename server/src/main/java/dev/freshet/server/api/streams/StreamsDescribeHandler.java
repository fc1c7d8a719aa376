package dev.freshet.server.api.streams;

import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.config.StreamsGroupSettings;
import dev.freshet.server.group.StreamsGroupCoordinator;
import dev.freshet.server.group.record.StreamsMember;
import dev.freshet.server.group.record.TaskId;
import dev.freshet.server.group.record.Tasks;
import dev.freshet.server.group.record.Topology;
import dev.freshet.server.group.record.Topology.InternalTopic;
import dev.freshet.server.group.streams.StreamsGroupDescription;
import dev.freshet.server.group.streams.StreamsGroupDescription.MemberDescription;
import dev.freshet.server.runtime.Futures;
import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.acl.ResourceType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.StreamsGroupDescribeRequestData;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.Assignment;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.Endpoint;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.KeyValue;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.Member;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.Subtopology;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.TaskIds;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.TaskOffset;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.TopicInfo;
import org.apache.kafka.common.protocol.Errors;

/**
 * StreamsGroupDescribe. Version 1 names the assignor, and can ask for a description of the
 * topology's nodes.
 */
final class StreamsDescribeHandler implements Handler<StreamsGroupDescribeRequestData> {
  private static final byte DESCRIPTION_NOT_STORED = 1;

  private final StreamsGroupCoordinator groups;

  StreamsDescribeHandler(StreamsGroupCoordinator groups) {
    this.groups = groups;
  }

  @Override
  public CompletableFuture<StreamsGroupDescribeResponseData> handle(
      Call call, StreamsGroupDescribeRequestData request) {
    List<CompletableFuture<DescribedGroup>> answers =
        request.groupIds().stream()
            .distinct()
            .map(id -> groups.describe(id).thenApply(found -> answer(request, id, found)))
            .toList();
    call.tookEffect();
    return Futures.allOf(answers).thenApply(new StreamsGroupDescribeResponseData()::setGroups);
  }

  private static DescribedGroup answer(
      StreamsGroupDescribeRequestData request, String groupId, StreamsGroupDescription found) {
    var group = new DescribedGroup().setGroupId(groupId);
    if (found.error() != Errors.NONE) {
      return group.setErrorCode(found.error().code()).setErrorMessage(found.message());
    }
    if (request.includeAuthorizedOperations()) {
      group.setAuthorizedOperations(Access.ALL.operationsOn(ResourceType.GROUP, groupId));
    }
    if (request.includeTopologyDescription()) {
      group.setTopologyDescriptionStatus(DESCRIPTION_NOT_STORED);
    }
    return group
        .setGroupState(found.state())
        .setGroupEpoch(found.epoch())
        .setAssignmentEpoch(found.targetEpoch())
        .setAssignorName(StreamsGroupSettings.ASSIGNOR)
        .setTopology(
            new StreamsGroupDescribeResponseData.Topology()
                .setEpoch(found.topology().epoch())
                .setSubtopologies(
                    found.topology().subtopologies().stream()
                        .map(StreamsDescribeHandler::subtopology)
                        .sorted(Comparator.comparing(Subtopology::subtopologyId))
                        .toList()))
        .setMembers(found.members().stream().map(StreamsDescribeHandler::member).toList());
  }

  private static Subtopology subtopology(Topology.Subtopology subtopology) {
    return new Subtopology()
        .setSubtopologyId(subtopology.id())
        .setSourceTopics(subtopology.sources().stream().sorted().toList())
        .setRepartitionSinkTopics(subtopology.repartitionSinks().stream().sorted().toList())
        .setStateChangelogTopics(topics(subtopology.changelogs()))
        .setRepartitionSourceTopics(topics(subtopology.repartitionSources()));
  }

  private static List<TopicInfo> topics(List<InternalTopic> topics) {
    return topics.stream()
        .sorted(Comparator.comparing(InternalTopic::name))
        .map(
            topic ->
                new TopicInfo()
                    .setName(topic.name())
                    .setPartitions(topic.partitions())
                    .setReplicationFactor(topic.replicationFactor())
                    .setTopicConfigs(pairs(topic.configs())))
        .toList();
  }

  private static Member member(MemberDescription member) {
    StreamsMember metadata = member.metadata();
    StreamsMember.Endpoint endpoint = metadata.endpoint();
    return new Member()
        .setMemberId(member.id())
        .setMemberEpoch(member.holdings().epoch())
        .setInstanceId(metadata.instanceId())
        .setRackId(metadata.rackId())
        .setClientId(metadata.clientId())
        .setClientHost(metadata.clientHost())
        .setTopologyEpoch(metadata.topologyEpoch())
        .setProcessId(metadata.processId())
        .setUserEndpoint(
            endpoint == null
                ? null
                : new Endpoint().setHost(endpoint.host()).setPort(endpoint.port()))
        .setClientTags(pairs(metadata.tags()))
        .setTaskOffsets(offsets(member.offsets()))
        .setTaskEndOffsets(offsets(member.endOffsets()))
        .setAssignment(assignment(member.holdings().assigned()))
        .setTargetAssignment(assignment(member.target()));
  }

  private static Assignment assignment(Tasks tasks) {
    return new Assignment()
        .setActiveTasks(taskIds(tasks.active()))
        .setStandbyTasks(taskIds(tasks.standby()));
  }

  private static List<TaskIds> taskIds(Set<TaskId> tasks) {
    List<TaskIds> ids = new ArrayList<>();
    TaskId.bySubtopology(tasks)
        .forEach(
            (id, partitions) ->
                ids.add(new TaskIds().setSubtopologyId(id).setPartitions(partitions)));
    return ids;
  }

  private static List<TaskOffset> offsets(Map<TaskId, Long> offsets) {
    return new TreeMap<>(offsets)
        .entrySet().stream()
            .map(
                each ->
                    new TaskOffset()
                        .setSubtopologyId(each.getKey().subtopology())
                        .setPartition(each.getKey().partition())
                        .setOffset(each.getValue()))
            .toList();
  }

  private static List<KeyValue> pairs(Map<String, String> pairs) {
    return new TreeMap<>(pairs)
        .entrySet().stream()
            .map(each -> new KeyValue().setKey(each.getKey()).setValue(each.getValue()))
            .toList();
  }
}
