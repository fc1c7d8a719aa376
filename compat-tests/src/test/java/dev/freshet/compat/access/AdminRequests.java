package dev.freshet.compat.access;

import java.util.List;
import org.apache.kafka.common.message.AddRaftVoterRequestData;
import org.apache.kafka.common.message.AlterClientQuotasRequestData;
import org.apache.kafka.common.message.AlterClientQuotasRequestData.EntityData;
import org.apache.kafka.common.message.AlterClientQuotasRequestData.EntryData;
import org.apache.kafka.common.message.AlterClientQuotasRequestData.OpData;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData.ReassignablePartition;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData.ReassignableTopic;
import org.apache.kafka.common.message.AlterReplicaLogDirsRequestData;
import org.apache.kafka.common.message.AlterReplicaLogDirsRequestData.AlterReplicaLogDir;
import org.apache.kafka.common.message.AlterReplicaLogDirsRequestData.AlterReplicaLogDirTopic;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData.ScramCredentialDeletion;
import org.apache.kafka.common.message.CreateAclsRequestData;
import org.apache.kafka.common.message.CreateAclsRequestData.AclCreation;
import org.apache.kafka.common.message.DeleteAclsRequestData;
import org.apache.kafka.common.message.DeleteAclsRequestData.DeleteAclsFilter;
import org.apache.kafka.common.message.DescribeAclsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.message.DescribeQuorumRequestData;
import org.apache.kafka.common.message.DescribeQuorumRequestData.PartitionData;
import org.apache.kafka.common.message.DescribeQuorumRequestData.TopicData;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.ElectLeadersRequestData.TopicPartitions;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.RemoveRaftVoterRequestData;
import org.apache.kafka.common.message.UnregisterBrokerRequestData;
import org.apache.kafka.common.message.UnregisterControllerRequestData;
import org.apache.kafka.common.protocol.ApiMessage;

/**
 * The matrix's requests about configs, ACLs, quotas, users and the cluster. None changes anything.
 */
final class AdminRequests {
  static final int TOPIC_CONFIGS = 2;
  static final int BROKER_CONFIGS = 4;
  static final int LOG_LEVELS = 8;
  static final int CLIENT_METRICS = 16;
  static final int GROUP_CONFIGS = 32;

  private static final byte ANY = 1;
  private static final int NO_SUCH_NODE = 77;

  private AdminRequests() {}

  static ApiMessage describeConfigs(int type, String name) {
    var asked = new DescribeConfigsResource().setResourceType((byte) type).setResourceName(name);
    return new DescribeConfigsRequestData().setResources(List.of(asked));
  }

  static ApiMessage alterConfigs(int type, String name) {
    var request = new AlterConfigsRequestData().setValidateOnly(true);
    request
        .resources()
        .add(
            new AlterConfigsRequestData.AlterConfigsResource()
                .setResourceType((byte) type)
                .setResourceName(name));
    return request;
  }

  static ApiMessage alterConfigsIncrementally(int type, String name) {
    var request = new IncrementalAlterConfigsRequestData().setValidateOnly(true);
    request
        .resources()
        .add(
            new IncrementalAlterConfigsRequestData.AlterConfigsResource()
                .setResourceType((byte) type)
                .setResourceName(name));
    return request;
  }

  static ApiMessage describeAcls() {
    return new DescribeAclsRequestData()
        .setResourceTypeFilter(ANY)
        .setOperation(ANY)
        .setPermissionType(ANY);
  }

  /** With an empty name, which is not valid. */
  static ApiMessage createAcls() {
    var acl =
        new AclCreation()
            .setResourceType((byte) 2)
            .setPrincipal("User:x")
            .setHost("*")
            .setOperation((byte) 3)
            .setPermissionType((byte) 3);
    return new CreateAclsRequestData().setCreations(List.of(acl));
  }

  static ApiMessage deleteAcls() {
    var filter =
        new DeleteAclsFilter()
            .setResourceTypeFilter(ANY)
            .setPrincipalFilter("User:x")
            .setOperation(ANY)
            .setPermissionType(ANY);
    return new DeleteAclsRequestData().setFilters(List.of(filter));
  }

  static ApiMessage alterQuotas() {
    var entry =
        new EntryData()
            .setEntity(List.of(new EntityData().setEntityType("user").setEntityName("x")));
    entry.ops().add(new OpData().setKey("producer_byte_rate").setValue(1));
    return new AlterClientQuotasRequestData().setValidateOnly(true).setEntries(List.of(entry));
  }

  static ApiMessage alterScramCredentials() {
    return new AlterUserScramCredentialsRequestData()
        .setDeletions(List.of(new ScramCredentialDeletion().setName("x").setMechanism((byte) 1)));
  }

  static ApiMessage electLeaders() {
    var request = new ElectLeadersRequestData();
    request
        .topicPartitions()
        .add(new TopicPartitions().setTopic(Scene.TOPIC).setPartitions(List.of(0)));
    return request;
  }

  /** It cancels what is not under way. */
  static ApiMessage reassign() {
    var asked =
        new ReassignableTopic()
            .setName(Scene.TOPIC)
            .setPartitions(List.of(new ReassignablePartition()));
    return new AlterPartitionReassignmentsRequestData().setTopics(List.of(asked));
  }

  static ApiMessage moveReplica() {
    var folder = new AlterReplicaLogDir().setPath("/no/such/folder");
    folder
        .topics()
        .add(new AlterReplicaLogDirTopic().setName(Scene.TOPIC).setPartitions(List.of(0)));
    var request = new AlterReplicaLogDirsRequestData();
    request.dirs().add(folder);
    return request;
  }

  static ApiMessage describeQuorum() {
    var asked =
        new TopicData()
            .setTopicName("__cluster_metadata")
            .setPartitions(List.of(new PartitionData()));
    return new DescribeQuorumRequestData().setTopics(List.of(asked));
  }

  static ApiMessage unregisterBroker() {
    return new UnregisterBrokerRequestData().setBrokerId(NO_SUCH_NODE);
  }

  static ApiMessage unregisterController() {
    return new UnregisterControllerRequestData().setControllerId(NO_SUCH_NODE);
  }

  static ApiMessage addVoter() {
    return new AddRaftVoterRequestData()
        .setClusterId("another")
        .setVoterId(NO_SUCH_NODE)
        .setTimeoutMs(60_000);
  }

  static ApiMessage removeVoter() {
    return new RemoveRaftVoterRequestData().setClusterId("another").setVoterId(NO_SUCH_NODE);
  }
}
