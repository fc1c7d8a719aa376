package dev.freshet.compat.access;

import static dev.freshet.compat.access.AdminRequests.BROKER_CONFIGS;
import static dev.freshet.compat.access.AdminRequests.CLIENT_METRICS;
import static dev.freshet.compat.access.AdminRequests.GROUP_CONFIGS;
import static dev.freshet.compat.access.AdminRequests.LOG_LEVELS;
import static dev.freshet.compat.access.AdminRequests.TOPIC_CONFIGS;
import static dev.freshet.compat.access.Right.cluster;
import static dev.freshet.compat.access.Right.group;
import static dev.freshet.compat.access.Right.topic;
import static dev.freshet.compat.access.Right.transaction;
import static dev.freshet.compat.access.Scene.GROUP;
import static dev.freshet.compat.access.Scene.TOPIC;
import static dev.freshet.compat.access.Scene.TRANSACTION;
import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.IDEMPOTENT_WRITE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.CreateDelegationTokenRequestData;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DescribeClientQuotasRequestData;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeDelegationTokenRequestData;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeLogDirsRequestData;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData;
import org.apache.kafka.common.message.DescribeTransactionsRequestData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsRequestData;
import org.apache.kafka.common.message.ExpireDelegationTokenRequestData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.ListConfigResourcesRequestData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.RenewDelegationTokenRequestData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.StreamsGroupDescribeRequestData;
import org.apache.kafka.common.message.StreamsGroupTopologyDescriptionUpdateRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.UpdateFeaturesRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

/** The rows of the matrix. */
final class Attempts {
  static final String DOOMED_TOPIC = "doomed";

  private Attempts() {}

  static List<Attempt> all() {
    return Stream.of(
            open(),
            records(),
            topics(),
            groups(),
            ShareAttempts.all(),
            transactions(),
            configs(),
            ofTheCluster())
        .flatMap(List::stream)
        .toList();
  }

  private static List<Attempt> open() {
    Errors anonymous = Errors.DELEGATION_TOKEN_REQUEST_NOT_ALLOWED;
    return List.of(
        always(
            new ApiVersionsRequestData().setClientSoftwareName("a").setClientSoftwareVersion("1")),
        always(new DescribeClusterRequestData()),
        always(new SaslHandshakeRequestData().setMechanism("PLAIN"))
            .thenFails(Errors.ILLEGAL_SASL_STATE),
        always(new SaslAuthenticateRequestData()).thenFails(Errors.ILLEGAL_SASL_STATE),
        always(new CreateDelegationTokenRequestData()).thenFails(anonymous),
        always(new RenewDelegationTokenRequestData()).thenFails(anonymous),
        always(new ExpireDelegationTokenRequestData()).thenFails(anonymous),
        always(new DescribeDelegationTokenRequestData()).thenFails(anonymous));
  }

  private static List<Attempt> records() {
    return List.of(
        new Attempt(ApiKeys.PRODUCE, Scene::produce, topic(WRITE, TOPIC)),
        new Attempt(
                ApiKeys.PRODUCE,
                Scene::produceInTransaction,
                transaction(WRITE, TRANSACTION),
                topic(WRITE, TOPIC))
            .thenFails(Errors.INVALID_PRODUCER_ID_MAPPING),
        new Attempt(ApiKeys.FETCH, Scene::fetch, topic(READ, TOPIC)),
        new Attempt(ApiKeys.FETCH, Scene::fetchAsFollower, cluster(CLUSTER_ACTION))
            .refusedWith(Errors.TOPIC_AUTHORIZATION_FAILED)
            .thenFails(Errors.NOT_LEADER_OR_FOLLOWER),
        new Attempt(ApiKeys.LIST_OFFSETS, Scene::listOffsets, topic(DESCRIBE, TOPIC)),
        new Attempt(ApiKeys.DELETE_RECORDS, Scene::deleteRecords, topic(DELETE, TOPIC)),
        new Attempt(
                ApiKeys.OFFSET_FOR_LEADER_EPOCH,
                Scene::offsetForLeaderEpoch,
                topic(DESCRIBE, TOPIC))
            .or(cluster(CLUSTER_ACTION)),
        new Attempt(ApiKeys.DESCRIBE_PRODUCERS, Scene::describeProducers, topic(READ, TOPIC)),
        always(new DescribeLogDirsRequestData(), cluster(DESCRIBE)).in(version -> version >= 3));
  }

  private static List<Attempt> topics() {
    return List.of(
        always(Scene.metadata(TOPIC), topic(DESCRIBE, TOPIC)),
        new Attempt(ApiKeys.METADATA, Scene::metadataById, topic(DESCRIBE, TOPIC))
            .in(version -> version >= 12),
        always(new MetadataRequestData().setTopics(null), topic(DESCRIBE, TOPIC))
            .in(version -> version >= 1)
            .reveals(TOPIC),
        always(new MetadataRequestData(), topic(DESCRIBE, TOPIC))
            .in(version -> version == 0)
            .reveals(TOPIC),
        always(
                Scene.metadata("not a name"),
                topic(DESCRIBE, "not a name"),
                topic(CREATE, "not a name"))
            .or(cluster(CREATE))
            .thenFails(Errors.INVALID_TOPIC_EXCEPTION),
        new Attempt(
            ApiKeys.DESCRIBE_TOPIC_PARTITIONS,
            Scene::describeTopicPartitions,
            topic(DESCRIBE, TOPIC)),
        always(new DescribeTopicPartitionsRequestData(), topic(DESCRIBE, TOPIC)).reveals(TOPIC),
        always(Scene.createTopic("new"), topic(CREATE, "new"))
            .or(cluster(CREATE))
            .in(version -> version < 5),
        always(Scene.createTopic("new"), topic(DESCRIBE_CONFIGS, "new"), topic(CREATE, "new"))
            .or(cluster(CREATE))
            .in(version -> version >= 5),
        new Attempt(
                ApiKeys.DELETE_TOPICS,
                (scene, version) -> Scene.deleteTopic(DOOMED_TOPIC, version),
                topic(DELETE, DOOMED_TOPIC))
            .or(cluster(DELETE)),
        new Attempt(ApiKeys.CREATE_PARTITIONS, Scene::createPartitions, topic(ALTER, TOPIC)));
  }

  private static List<Attempt> groups() {
    return List.of(
        new Attempt(
            ApiKeys.FIND_COORDINATOR,
            (scene, version) -> Scene.findCoordinator(0, GROUP, version),
            group(DESCRIBE, GROUP)),
        new Attempt(
            ApiKeys.OFFSET_COMMIT, Scene::offsetCommit, group(READ, GROUP), topic(READ, TOPIC)),
        new Attempt(
            ApiKeys.OFFSET_FETCH,
            Scene::offsetFetch,
            group(DESCRIBE, GROUP),
            topic(DESCRIBE, TOPIC)),
        new Attempt(
                ApiKeys.OFFSET_DELETE,
                Scene::offsetDelete,
                group(DELETE, GROUP),
                topic(READ, TOPIC))
            .thenFails(Errors.UNKNOWN_TOPIC_OR_PARTITION),
        new Attempt(ApiKeys.JOIN_GROUP, Scene::joinGroup, group(READ, GROUP))
            .thenFails(Errors.INVALID_SESSION_TIMEOUT),
        always(new SyncGroupRequestData().setGroupId(GROUP).setMemberId("m"), group(READ, GROUP))
            .in(version -> version < 5)
            .thenFails(Errors.UNKNOWN_MEMBER_ID),
        always(new HeartbeatRequestData().setGroupId(GROUP).setMemberId("m"), group(READ, GROUP))
            .thenFails(Errors.UNKNOWN_MEMBER_ID),
        new Attempt(ApiKeys.LEAVE_GROUP, Scene::leaveGroup, group(READ, GROUP))
            .thenFails(Errors.UNKNOWN_MEMBER_ID),
        new Attempt(
                ApiKeys.CONSUMER_GROUP_HEARTBEAT,
                Scene::consumerHeartbeat,
                group(READ, GROUP),
                topic(DESCRIBE, TOPIC))
            .thenFails(Errors.GROUP_ID_NOT_FOUND),
        always(new DescribeGroupsRequestData().setGroups(List.of(GROUP)), group(DESCRIBE, GROUP)),
        always(
                new ConsumerGroupDescribeRequestData().setGroupIds(List.of(GROUP)),
                group(DESCRIBE, GROUP))
            .thenFails(Errors.GROUP_ID_NOT_FOUND),
        always(Scene.streamsHeartbeat(), group(READ, GROUP), topic(DESCRIBE, TOPIC))
            .thenFails(Errors.INVALID_REQUEST),
        always(
                new StreamsGroupDescribeRequestData().setGroupIds(List.of(GROUP)),
                group(DESCRIBE, GROUP))
            .thenFails(Errors.GROUP_ID_NOT_FOUND),
        always(
                new StreamsGroupTopologyDescriptionUpdateRequestData().setGroupId(GROUP),
                group(READ, GROUP))
            .thenFails(Errors.UNSUPPORTED_VERSION),
        always(new ListGroupsRequestData(), group(DESCRIBE, GROUP))
            .or(cluster(DESCRIBE))
            .reveals(GROUP),
        always(new DeleteGroupsRequestData().setGroupsNames(List.of("none")), group(DELETE, "none"))
            .thenFails(Errors.GROUP_ID_NOT_FOUND));
  }

  private static List<Attempt> transactions() {
    Right write = transaction(WRITE, TRANSACTION);
    Right describe = transaction(DESCRIBE, TRANSACTION);
    Errors stranger = Errors.INVALID_PRODUCER_ID_MAPPING;
    return List.of(
        new Attempt(
                ApiKeys.FIND_COORDINATOR,
                (scene, version) -> Scene.findCoordinator(1, TRANSACTION, version),
                describe)
            .in(version -> version >= 1),
        always(Scene.initProducerId(TRANSACTION), write),
        always(Scene.initProducerId(null), cluster(IDEMPOTENT_WRITE)).or(topic(WRITE, "*")),
        new Attempt(
                ApiKeys.ADD_PARTITIONS_TO_TXN,
                Scene::addPartitionsToTxn,
                write,
                topic(WRITE, TOPIC))
            .in(version -> version < 4)
            .thenFails(stranger),
        new Attempt(
                ApiKeys.ADD_PARTITIONS_TO_TXN, Scene::addPartitionsToTxn, cluster(CLUSTER_ACTION))
            .in(version -> version >= 4)
            .thenFails(stranger),
        new Attempt(ApiKeys.ADD_OFFSETS_TO_TXN, Scene::addOffsetsToTxn, write, group(READ, GROUP))
            .thenFails(stranger),
        new Attempt(ApiKeys.END_TXN, Scene::endTxn, write).thenFails(stranger),
        new Attempt(
                ApiKeys.TXN_OFFSET_COMMIT,
                Scene::txnOffsetCommit,
                write,
                group(READ, GROUP),
                topic(READ, TOPIC))
            .thenFails(Errors.UNKNOWN_TOPIC_OR_PARTITION),
        new Attempt(ApiKeys.WRITE_TXN_MARKERS, Scene::writeTxnMarkers, cluster(CLUSTER_ACTION))
            .or(cluster(ALTER))
            .thenFails(Errors.UNKNOWN_TOPIC_OR_PARTITION),
        always(
            new DescribeTransactionsRequestData().setTransactionalIds(List.of(TRANSACTION)),
            describe),
        always(new ListTransactionsRequestData(), describe).reveals(TRANSACTION));
  }

  private static List<Attempt> configs() {
    return List.of(
        always(AdminRequests.describeConfigs(TOPIC_CONFIGS, TOPIC), topic(DESCRIBE_CONFIGS, TOPIC)),
        always(AdminRequests.describeConfigs(GROUP_CONFIGS, GROUP), group(DESCRIBE_CONFIGS, GROUP)),
        always(AdminRequests.describeConfigs(BROKER_CONFIGS, ""), cluster(DESCRIBE_CONFIGS)),
        always(AdminRequests.alterConfigs(TOPIC_CONFIGS, TOPIC), topic(ALTER_CONFIGS, TOPIC)),
        always(AdminRequests.alterConfigs(BROKER_CONFIGS, "1"), cluster(ALTER_CONFIGS)),
        always(
            AdminRequests.alterConfigsIncrementally(TOPIC_CONFIGS, TOPIC),
            topic(ALTER_CONFIGS, TOPIC)),
        always(
            AdminRequests.alterConfigsIncrementally(GROUP_CONFIGS, GROUP),
            group(ALTER_CONFIGS, GROUP)),
        always(AdminRequests.alterConfigsIncrementally(BROKER_CONFIGS, ""), cluster(ALTER_CONFIGS)),
        always(AdminRequests.describeConfigs(LOG_LEVELS, "1"), cluster(DESCRIBE_CONFIGS)),
        always(AdminRequests.describeConfigs(CLIENT_METRICS, "s"), cluster(DESCRIBE_CONFIGS)),
        always(
            AdminRequests.alterConfigsIncrementally(CLIENT_METRICS, "s"), cluster(ALTER_CONFIGS)),
        always(new ListConfigResourcesRequestData(), cluster(DESCRIBE_CONFIGS)));
  }

  private static List<Attempt> ofTheCluster() {
    return List.of(
        always(AdminRequests.describeAcls(), cluster(DESCRIBE)),
        always(AdminRequests.createAcls(), cluster(ALTER)).thenFails(Errors.INVALID_REQUEST),
        always(AdminRequests.deleteAcls(), cluster(ALTER)),
        always(new DescribeClientQuotasRequestData(), cluster(DESCRIBE_CONFIGS)),
        always(AdminRequests.alterQuotas(), cluster(ALTER_CONFIGS)),
        always(new DescribeUserScramCredentialsRequestData(), cluster(DESCRIBE)),
        always(AdminRequests.alterScramCredentials(), cluster(ALTER))
            .thenFails(Errors.RESOURCE_NOT_FOUND),
        always(AdminRequests.electLeaders(), cluster(ALTER)).thenFails(Errors.ELECTION_NOT_NEEDED),
        always(AdminRequests.reassign(), cluster(ALTER))
            .thenFails(Errors.NO_REASSIGNMENT_IN_PROGRESS),
        always(new ListPartitionReassignmentsRequestData(), cluster(DESCRIBE)),
        always(AdminRequests.moveReplica(), cluster(ALTER)).thenFails(Errors.LOG_DIR_NOT_FOUND),
        always(AdminRequests.describeQuorum(), cluster(DESCRIBE)),
        always(AdminRequests.unregisterBroker(), cluster(ALTER))
            .thenFails(Errors.BROKER_ID_NOT_REGISTERED),
        always(AdminRequests.unregisterController(), cluster(ALTER))
            .thenFails(Errors.CONTROLLER_ID_NOT_REGISTERED),
        always(new UpdateFeaturesRequestData(), cluster(ALTER)),
        always(AdminRequests.addVoter(), cluster(ALTER)).thenFails(Errors.INCONSISTENT_CLUSTER_ID),
        always(AdminRequests.removeVoter(), cluster(ALTER))
            .thenFails(Errors.INCONSISTENT_CLUSTER_ID));
  }

  /** For a request that suits every version. */
  static Attempt always(ApiMessage request, Right... needs) {
    return new Attempt(ApiKeys.forId(request.apiKey()), (scene, version) -> request, needs);
  }
}
