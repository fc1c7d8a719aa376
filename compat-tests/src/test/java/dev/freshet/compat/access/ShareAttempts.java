package dev.freshet.compat.access;

import static dev.freshet.compat.access.Attempts.always;
import static dev.freshet.compat.access.Right.cluster;
import static dev.freshet.compat.access.Right.group;
import static dev.freshet.compat.access.Right.topic;
import static dev.freshet.compat.access.Scene.GROUP;
import static dev.freshet.compat.access.Scene.TOPIC;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;

import java.util.List;
import java.util.function.BiFunction;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData.AlterShareGroupOffsetsRequestPartition;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData.AlterShareGroupOffsetsRequestTopic;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsRequestData.DeleteShareGroupOffsetsRequestTopic;
import org.apache.kafka.common.message.DeleteShareGroupStateRequestData;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsRequestData.DescribeShareGroupOffsetsRequestGroup;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsRequestData.DescribeShareGroupOffsetsRequestTopic;
import org.apache.kafka.common.message.InitializeShareGroupStateRequestData;
import org.apache.kafka.common.message.ReadShareGroupStateRequestData;
import org.apache.kafka.common.message.ReadShareGroupStateSummaryRequestData;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData;
import org.apache.kafka.common.message.ShareFetchRequestData;
import org.apache.kafka.common.message.ShareGroupDescribeRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.WriteShareGroupStateRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

/** The matrix's rows about share groups, and their requests. */
final class ShareAttempts {
  /** A share group, which {@link #alterOffsets} creates. */
  private static final String QUEUE = "queue";

  private static final String NO_GROUP = "none";

  private ShareAttempts() {}

  static List<Attempt> all() {
    return List.of(
        always(
                new ShareGroupHeartbeatRequestData()
                    .setGroupId(GROUP)
                    .setMemberId("m")
                    .setMemberEpoch(5)
                    .setSubscribedTopicNames(List.of(TOPIC)),
                group(READ, GROUP),
                topic(DESCRIBE, TOPIC))
            .thenFails(Errors.GROUP_ID_NOT_FOUND),
        always(
            new ShareGroupDescribeRequestData().setGroupIds(List.of(QUEUE)),
            group(DESCRIBE, QUEUE)),
        always(alterOffsets(), group(READ, QUEUE), topic(READ, TOPIC)),
        always(describeOffsets(), group(DESCRIBE, QUEUE), topic(DESCRIBE, TOPIC)),
        new Attempt(
            ApiKeys.SHARE_FETCH, ShareAttempts::fetch, group(READ, QUEUE), topic(READ, TOPIC)),
        always(
                new ShareAcknowledgeRequestData()
                    .setGroupId(QUEUE)
                    .setMemberId(newMemberId())
                    .setShareSessionEpoch(1),
                group(READ, QUEUE))
            .thenFails(Errors.SHARE_SESSION_NOT_FOUND),
        new Attempt(
                ApiKeys.FIND_COORDINATOR,
                (scene, version) ->
                    Scene.findCoordinator(2, QUEUE + ":" + scene.topic().id() + ":0", version),
                cluster(CLUSTER_ACTION))
            .in(version -> version >= 6),
        betweenBrokers(ApiKeys.READ_SHARE_GROUP_STATE, ShareAttempts::readState)
            .thenFails(Errors.INVALID_REQUEST),
        betweenBrokers(ApiKeys.WRITE_SHARE_GROUP_STATE, ShareAttempts::writeState)
            .thenFails(Errors.INVALID_REQUEST),
        betweenBrokers(ApiKeys.INITIALIZE_SHARE_GROUP_STATE, ShareAttempts::initializeState),
        betweenBrokers(ApiKeys.DELETE_SHARE_GROUP_STATE, ShareAttempts::deleteState),
        betweenBrokers(ApiKeys.READ_SHARE_GROUP_STATE_SUMMARY, ShareAttempts::readStateSummary),
        always(deleteOffsets(), group(DELETE, QUEUE), topic(READ, TOPIC)));
  }

  private static Attempt betweenBrokers(
      ApiKeys api, BiFunction<Scene, Integer, ApiMessage> request) {
    return new Attempt(api, request, cluster(CLUSTER_ACTION));
  }

  static ApiMessage alterOffsets() {
    var asked =
        new AlterShareGroupOffsetsRequestTopic()
            .setTopicName(TOPIC)
            .setPartitions(List.of(new AlterShareGroupOffsetsRequestPartition()));
    var request = new AlterShareGroupOffsetsRequestData().setGroupId(QUEUE);
    request.topics().add(asked);
    return request;
  }

  private static ApiMessage describeOffsets() {
    var asked =
        new DescribeShareGroupOffsetsRequestTopic().setTopicName(TOPIC).setPartitions(List.of(0));
    var ofGroup =
        new DescribeShareGroupOffsetsRequestGroup().setGroupId(QUEUE).setTopics(List.of(asked));
    return new DescribeShareGroupOffsetsRequestData().setGroups(List.of(ofGroup));
  }

  private static ApiMessage deleteOffsets() {
    return new DeleteShareGroupOffsetsRequestData()
        .setGroupId(QUEUE)
        .setTopics(List.of(new DeleteShareGroupOffsetsRequestTopic().setTopicName(TOPIC)));
  }

  private static ApiMessage fetch(Scene scene, int version) {
    var asked = new ShareFetchRequestData.FetchTopic().setTopicId(scene.topic().id());
    asked.partitions().add(new ShareFetchRequestData.FetchPartition());
    var request =
        new ShareFetchRequestData()
            .setGroupId(QUEUE)
            .setMemberId(newMemberId())
            .setMaxRecords(1)
            .setBatchSize(1);
    request.topics().add(asked);
    return request;
  }

  private static String newMemberId() {
    return Uuid.randomUuid().toString();
  }

  private static ApiMessage initializeState(Scene scene, int version) {
    var partition = new InitializeShareGroupStateRequestData.PartitionData();
    var asked =
        new InitializeShareGroupStateRequestData.InitializeStateData()
            .setTopicId(scene.topic().id())
            .setPartitions(List.of(partition));
    return new InitializeShareGroupStateRequestData()
        .setGroupId(NO_GROUP)
        .setTopics(List.of(asked));
  }

  private static ApiMessage readState(Scene scene, int version) {
    var partition = new ReadShareGroupStateRequestData.PartitionData();
    var asked =
        new ReadShareGroupStateRequestData.ReadStateData()
            .setTopicId(scene.topic().id())
            .setPartitions(List.of(partition));
    return new ReadShareGroupStateRequestData().setGroupId(NO_GROUP).setTopics(List.of(asked));
  }

  private static ApiMessage writeState(Scene scene, int version) {
    var partition = new WriteShareGroupStateRequestData.PartitionData();
    var asked =
        new WriteShareGroupStateRequestData.WriteStateData()
            .setTopicId(scene.topic().id())
            .setPartitions(List.of(partition));
    return new WriteShareGroupStateRequestData().setGroupId(NO_GROUP).setTopics(List.of(asked));
  }

  private static ApiMessage deleteState(Scene scene, int version) {
    var partition = new DeleteShareGroupStateRequestData.PartitionData();
    var asked =
        new DeleteShareGroupStateRequestData.DeleteStateData()
            .setTopicId(scene.topic().id())
            .setPartitions(List.of(partition));
    return new DeleteShareGroupStateRequestData().setGroupId(NO_GROUP).setTopics(List.of(asked));
  }

  private static ApiMessage readStateSummary(Scene scene, int version) {
    var partition = new ReadShareGroupStateSummaryRequestData.PartitionData();
    var asked =
        new ReadShareGroupStateSummaryRequestData.ReadStateSummaryData()
            .setTopicId(scene.topic().id())
            .setPartitions(List.of(partition));
    return new ReadShareGroupStateSummaryRequestData()
        .setGroupId(NO_GROUP)
        .setTopics(List.of(asked));
  }
}
