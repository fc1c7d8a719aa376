package dev.freshet.compat.metadata;

import static dev.freshet.compat.harness.BrokerProcess.NODE_ID;
import static dev.freshet.compat.metadata.TopicCalls.byName;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Topic;
import java.util.Set;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeClusterResponseData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.server.common.MetadataVersion;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterTest extends OnSharedBroker {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void describeClusterAgreesWithMetadata(int version) {
    var metadata = calls.metadata(byName().setIncludeClusterAuthorizedOperations(true), 10);
    var request = new DescribeClusterRequestData().setIncludeClusterAuthorizedOperations(true);

    DescribeClusterResponseData cluster = calls.client().call(request, version);

    assertThat(cluster.errorCode()).isZero();
    assertThat(cluster.clusterId()).isEqualTo(metadata.clusterId()).isNotBlank();
    assertThat(cluster.controllerId()).isEqualTo(NODE_ID);
    assertThat(cluster.clusterAuthorizedOperations())
        .isEqualTo(metadata.clusterAuthorizedOperations());
    assertThat(cluster.brokers())
        .extracting(node -> tuple(node.brokerId(), node.host(), node.port(), node.isFenced()))
        .containsExactly(tuple(NODE_ID, BrokerProcess.HOST, broker.port(), false));
  }

  @ParameterizedTest
  @CsvSource({
    "2, MISMATCHED_ENDPOINT_TYPE",
    "0, UNSUPPORTED_ENDPOINT_TYPE",
    "9, UNSUPPORTED_ENDPOINT_TYPE"
  })
  void describeClusterRefusesOtherKindsOfEndpoint(byte type, Errors expected) {
    DescribeClusterResponseData answer =
        calls.client().call(new DescribeClusterRequestData().setEndpointType(type), 2);

    assertThat(Errors.forCode(answer.errorCode())).isEqualTo(expected);
  }

  @Test
  void theStockAdminSeesKafka44AndNoReassignments() throws Exception {
    Topic topic = broker.createTopic(1);
    try (var admin = broker.admin()) {
      var features = admin.describeFeatures().featureMetadata().get();
      var moving = admin.listPartitionReassignments(Set.of(topic.partition(0))).reassignments();

      assertThat(features.finalizedFeatures().get("metadata.version").maxVersionLevel())
          .isEqualTo(MetadataVersion.latestProduction().featureLevel());
      assertThat(features.finalizedFeaturesEpoch()).isPresent();
      assertThat(features.supportedFeatures()).containsKeys("group.version", "transaction.version");
      assertThat(moving.get()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4, 5})
  void aProducerThatNamesItsOldIdGetsANewOne(int version) {
    var request = new InitProducerIdRequestData().setTransactionalId(null);
    Eventually.holds(() -> assertThat(init(request, version).errorCode()).isZero());
    long old = init(request, version).producerId();

    var answer = init(request.setProducerId(old).setProducerEpoch((short) 0), version);

    assertThat(answer.producerId()).isGreaterThan(old);
    assertThat(answer.producerEpoch()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"'', -1, -1", ", 7, -1", ", -1, 0"})
  void initProducerIdRefusesAnEmptyTransactionalIdAndHalfAnIdentity(
      String transactionalId, long id, short epoch) {
    var request = new InitProducerIdRequestData().setTransactionalId(transactionalId);

    var answer = init(request.setProducerId(id).setProducerEpoch(epoch), 5);

    assertThat(Errors.forCode(answer.errorCode())).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(answer.producerId()).isEqualTo(-1);
  }

  private InitProducerIdResponseData init(InitProducerIdRequestData request, int version) {
    return calls.client().call(request, version);
  }
}
