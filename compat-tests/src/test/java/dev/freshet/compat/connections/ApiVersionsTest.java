package dev.freshet.compat.connections;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Versions;
import java.io.IOException;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTransaction;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.ApiVersionsResponseData.ApiVersion;
import org.apache.kafka.common.message.DescribeAclsRequestData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@SharedBroker
class ApiVersionsTest {
  @AutoClose private final RawClient client;

  ApiVersionsTest(BrokerProcess broker) {
    client = broker.connect();
  }

  static IntStream versions() {
    return Versions.of(ApiKeys.API_VERSIONS);
  }

  @ParameterizedTest
  @MethodSource("versions")
  void advertisesKafkasVersionsOfEveryApiThatItServes(int version) throws IOException {
    ApiVersionsResponseData answer = client.call(request(), version);

    assertThat(answer.errorCode()).isZero();
    assertThat(answer.apiKeys())
        .extracting(api -> ApiKeys.forId(api.apiKey()))
        .containsAll(CompatibilityPage.apisServed());
    for (ApiVersion advertised : answer.apiKeys()) {
      ApiKeys api = ApiKeys.forId(advertised.apiKey());
      // librdkafka stops compressing unless it sees Produce v0.
      short oldest = api == ApiKeys.PRODUCE ? 0 : api.oldestVersion();
      assertThat(advertised.minVersion()).as(api.name).isEqualTo(oldest);
      assertThat(advertised.maxVersion()).as(api.name).isEqualTo(api.latestVersion(false));
    }
  }

  @ParameterizedTest
  @MethodSource("dev.freshet.compat.connections.CompatibilityPage#apisServed")
  void answersAnEmptyRequestInEveryVersion(ApiKeys api) {
    for (int version : Versions.of(api).toArray()) {
      ApiMessage answer = client.call(emptiestThatKafkaAnswers(api, version), version);

      assertThat(answer.apiKey()).isEqualTo(api.id);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"DESCRIBE_ACLS", "ADD_PARTITIONS_TO_TXN"})
  @Differs("empty-requests")
  void answersTheEmptyRequestsThatKafkaDoesNot(ApiKeys api) {
    for (int version : Versions.of(api).toArray()) {
      ApiMessage answer = client.call(api.messageType.newRequest(), version);

      assertThat(answer.apiKey()).isEqualTo(api.id);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 99, Short.MAX_VALUE})
  void answersAnUnknownVersionInTheOldestFormAndStaysOpen(int version) {
    client.write(RawClient.frame(client.header(ApiKeys.API_VERSIONS.id, version), request()));

    var frame = new ByteBufferAccessor(client.readFrame());
    assertThat(frame.readInt()).as("correlation id").isZero();
    var answer = new ApiVersionsResponseData(frame, (short) 0);
    assertThat(frame.remaining()).isZero();
    assertThat(Errors.forCode(answer.errorCode())).isEqualTo(Errors.UNSUPPORTED_VERSION);
    ApiVersion range = answer.apiKeys().find(ApiKeys.API_VERSIONS.id);
    assertThat(range.minVersion()).isZero();
    assertThat(range.maxVersion()).isEqualTo(ApiKeys.API_VERSIONS.latestVersion());
    assertThat(outcome(request(), range.maxVersion())).isEqualTo(Errors.NONE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "two words", "-dash", "dot.", "naïve"})
  void refusesAMalformedSoftwareNameOrVersion(String text) {
    assertThat(outcome(request().setClientSoftwareName(text), 3)).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(outcome(request().setClientSoftwareVersion(text), 3))
        .isEqualTo(Errors.INVALID_REQUEST);
  }

  @Test
  void tellsAClientThatReachedTheWrongBrokerToBootstrapAgain() {
    String cluster = client.<MetadataResponseData>call(new MetadataRequestData(), 12).clusterId();
    String otherCluster = Uuid.randomUuid().toString();
    int node = BrokerProcess.NODE_ID;

    assertThat(outcomeExpecting(cluster, node)).isEqualTo(Errors.NONE);
    assertThat(outcomeExpecting(cluster, node + 1)).isEqualTo(Errors.REBOOTSTRAP_REQUIRED);
    assertThat(outcomeExpecting(otherCluster, node)).isEqualTo(Errors.REBOOTSTRAP_REQUIRED);
  }

  @Test
  void refusesAClusterIdOrANodeIdAlone() {
    String cluster = client.<MetadataResponseData>call(new MetadataRequestData(), 12).clusterId();

    assertThat(outcomeExpecting(cluster, -1)).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(outcomeExpecting(null, BrokerProcess.NODE_ID)).isEqualTo(Errors.INVALID_REQUEST);
  }

  @Test
  void leavesOutFeaturesThatStartAtZeroBelowVersion4() {
    ApiVersionsResponseData current = client.call(request(), 4);
    ApiVersionsResponseData old = client.call(request(), 3);

    assertThat(old.supportedFeatures().stream().map(feature -> feature.name()))
        .containsExactlyInAnyOrderElementsOf(
            current.supportedFeatures().stream()
                .filter(feature -> feature.minVersion() > 0)
                .map(feature -> feature.name())
                .toList());
  }

  @ParameterizedTest
  @CsvSource({
    "transaction.version, END_TXN",
    "group.version, CONSUMER_GROUP_HEARTBEAT",
    "share.version, SHARE_GROUP_HEARTBEAT",
    "streams.version, STREAMS_GROUP_HEARTBEAT"
  })
  void announcesAFeatureOnlyTogetherWithItsApi(String feature, ApiKeys api) {
    ApiVersionsResponseData answer = client.call(request(), 4);

    assertThat(answer.finalizedFeatures().find(feature) != null)
        .isEqualTo(answer.apiKeys().find(api.id) != null);
  }

  private Errors outcomeExpecting(String clusterId, int nodeId) {
    return outcome(request().setClusterId(clusterId).setNodeId(nodeId), 5);
  }

  private Errors outcome(ApiVersionsRequestData request, int version) {
    return Errors.forCode(client.<ApiVersionsResponseData>call(request, version).errorCode());
  }

  private static ApiVersionsRequestData request() {
    return new ApiVersionsRequestData()
        .setClientSoftwareName("raw")
        .setClientSoftwareVersion("1.0");
  }

  private static ApiMessage emptiestThatKafkaAnswers(ApiKeys api, int version) {
    return switch (api) {
      case PRODUCE -> new ProduceRequestData().setAcks((short) 1);
      case INIT_PRODUCER_ID -> new InitProducerIdRequestData().setTransactionalId(null);
      case DESCRIBE_ACLS ->
          new DescribeAclsRequestData()
              .setResourceTypeFilter(ResourceType.ANY.code())
              .setOperation(AclOperation.ANY.code())
              .setPermissionType(AclPermissionType.ANY.code());
      case ADD_PARTITIONS_TO_TXN -> {
        var request = new AddPartitionsToTxnRequestData();
        if (version >= 4) {
          request.transactions().add(new AddPartitionsToTxnTransaction());
        }
        yield request;
      }
      default -> api.messageType.newRequest();
    };
  }
}
