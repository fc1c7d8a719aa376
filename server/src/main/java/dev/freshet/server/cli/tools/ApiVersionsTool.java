package dev.freshet.server.cli.tools;

import dev.freshet.server.client.BrokerAddress;
import dev.freshet.server.client.ClusterClient;
import dev.freshet.server.client.ClusterLayout;
import dev.freshet.server.client.RequestFailure;
import dev.freshet.server.config.ConfigException;
import java.util.List;
import java.util.StringJoiner;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.ApiVersionsResponseData.ApiVersion;
import org.jspecify.annotations.Nullable;

/** {@code kafka-broker-api-versions}, which mostly serves as a health check. */
final class ApiVersionsTool {
  static final String HELP = "Lists the APIs of each broker.\n\n";

  /** By key. A hyphen stands for one that no broker offers to clients. */
  private static final String API_NAMES =
      """
      Produce Fetch ListOffsets Metadata - - - - OffsetCommit OffsetFetch
      FindCoordinator JoinGroup Heartbeat LeaveGroup SyncGroup DescribeGroups ListGroups
      SaslHandshake ApiVersions CreateTopics DeleteTopics DeleteRecords InitProducerId
      OffsetForLeaderEpoch AddPartitionsToTxn AddOffsetsToTxn EndTxn WriteTxnMarkers
      TxnOffsetCommit DescribeAcls CreateAcls DeleteAcls DescribeConfigs AlterConfigs
      AlterReplicaLogDirs DescribeLogDirs SaslAuthenticate CreatePartitions CreateDelegationToken
      RenewDelegationToken ExpireDelegationToken DescribeDelegationToken DeleteGroups ElectLeaders
      IncrementalAlterConfigs AlterPartitionReassignments ListPartitionReassignments OffsetDelete
      DescribeClientQuotas AlterClientQuotas DescribeUserScramCredentials AlterUserScramCredentials
      - - - DescribeQuorum - UpdateFeatures - - DescribeCluster DescribeProducers - -
      UnregisterBroker DescribeTransactions ListTransactions - ConsumerGroupHeartbeat
      ConsumerGroupDescribe - GetTelemetrySubscriptions PushTelemetry - ListConfigResources
      DescribeTopicPartitions ShareGroupHeartbeat ShareGroupDescribe ShareFetch ShareAcknowledge
      AddRaftVoter RemoveRaftVoter - InitializeShareGroupState ReadShareGroupState
      WriteShareGroupState DeleteShareGroupState ReadShareGroupStateSummary StreamsGroupHeartbeat
      StreamsGroupDescribe DescribeShareGroupOffsets AlterShareGroupOffsets DeleteShareGroupOffsets
      StreamsGroupTopologyDescriptionUpdate UnregisterController
      """;

  /** Short, because a health check is repeated anyway. */
  private static final long TIMEOUT_MS = 5_000;

  private ApiVersionsTool() {}

  /** As in Kafka, it succeeds if the bootstrap server answers, whatever the other brokers do. */
  static boolean run(Session session) throws Misuse, ConfigException, RequestFailure {
    ClusterClient client = session.connect("freshet-api-versions", TIMEOUT_MS);
    ClusterLayout layout = client.retrying(() -> client.layout(List.of(), false));
    for (BrokerAddress broker : layout.brokers()) {
      String rack = Terminal.oneLine(String.valueOf(layout.rackOf(broker)));
      String title = broker + " (id: " + broker.nodeId() + " rack: " + rack + " isFenced: false)";
      session.terminal().out().println(title + " -> " + apisOf(broker, client));
    }
    return true;
  }

  private static String apisOf(BrokerAddress broker, ClusterClient client) {
    var request =
        new ApiVersionsRequestData().setClientSoftwareName("freshet").setClientSoftwareVersion("1");
    var response = new ApiVersionsResponseData();
    try {
      RequestFailure.check(client.ask(broker, request, 3, response).errorCode(), null);
    } catch (RequestFailure e) {
      return "ERROR: " + e.getMessage();
    }
    var lines = new StringJoiner(",\n\t", "(\n\t", "\n)");
    String[] names = API_NAMES.split("\\s+", 0);
    for (short key = 0; key < names.length; key++) {
      if (!names[key].equals("-")) {
        lines.add(names[key] + "(" + key + "): " + versions(response.apiKeys().find(key)));
      }
    }
    return lines.toString();
  }

  private static String versions(@Nullable ApiVersion api) {
    if (api == null) {
      return "UNSUPPORTED";
    }
    String from = api.minVersion() == api.maxVersion() ? "" : api.minVersion() + " to ";
    return from + api.maxVersion() + " [usable: " + api.maxVersion() + "]";
  }
}
