package dev.freshet.compat.tools;

import static dev.freshet.compat.tools.Tool.BROKER_API_VERSIONS;
import static dev.freshet.compat.tools.Tool.CLUSTER;
import static dev.freshet.compat.tools.Tool.FEATURES;
import static dev.freshet.compat.tools.Tool.LOG_DIRS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import java.io.IOException;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;

/** The tools that describe brokers. */
@SharedBroker
class ClusterToolsTest {
  @Test
  void clusterPrintsTheIdThatIsStored(BrokerProcess broker) throws IOException {
    Properties stored = Utils.loadProps(broker.dataDir().resolve("meta.properties").toString());

    assertThat(CLUSTER.run("cluster-id", "--bootstrap-server", broker.bootstrap()).lines())
        .containsExactly("Cluster ID: " + stored.getProperty("cluster.id"));
  }

  @Test
  void clusterListsTheBrokersEndpoint(BrokerProcess broker) {
    assertThat(CLUSTER.run("list-endpoints", "--bootstrap-server", broker.bootstrap()).rows())
        .containsExactly(
            "ID HOST PORT RACK STATE ENDPOINT_TYPE",
            "1 127.0.0.1 " + broker.port() + " null unfenced broker");
  }

  @Test
  void brokerApiVersionsListsTheRangesServed(BrokerProcess broker) {
    assertThat(BROKER_API_VERSIONS.run(broker, "").rows())
        .startsWith(broker.bootstrap() + " (id: 1 rack: null isFenced: false) -> (")
        .contains(
            "Produce(0): 0 to 13 [usable: 13],",
            "Fetch(1): 4 to 18 [usable: 18],",
            "Metadata(3): 0 to 13 [usable: 13],",
            "OffsetCommit(8): 2 to 10 [usable: 10],");
  }

  @Test
  void featuresDescribesEachFeatureThatIsAnnounced(BrokerProcess broker) {
    var request =
        new ApiVersionsRequestData().setClientSoftwareName("raw").setClientSoftwareVersion("1");
    ApiVersionsResponseData announced;
    try (var client = broker.connect()) {
      announced = client.call(request, 4);
    }

    assertThat(FEATURES.run(broker, "describe").rows())
        .map(row -> row.replaceFirst("Feature: (\\S+) SupportedMinVersion: .*", "$1"))
        .containsExactlyInAnyOrderElementsOf(
            announced.supportedFeatures().stream().map(feature -> feature.name()).toList());
  }

  @Test
  void logDirsGivesTheSizeOfEachPartition(BrokerProcess broker) throws IOException {
    Topic topic = broker.createTopic(2);
    Batch batch = Batch.of("a", "b");
    try (var client = broker.connect()) {
      client.produce(topic, 0, batch);
    }

    List<String> lines = LOG_DIRS.run(broker, "--describe --topic-list " + topic.name()).lines();

    JsonNode folder =
        new ObjectMapper().readTree(lines.get(lines.size() - 1)).at("/brokers/0/logDirs/0");
    assertThat(folder.get("logDir").asText()).isEqualTo(broker.dataDir().toString());
    assertThat(folder.get("error").isNull()).isTrue();
    assertThat(folder.get("partitions"))
        .map(
            p ->
                tuple(
                    p.get("partition").asText(), p.get("size").asInt(), p.get("offsetLag").asInt()))
        .containsExactlyInAnyOrder(
            tuple(topic.name() + "-0", batch.bytes().length, 0), tuple(topic.name() + "-1", 0, 0));
  }
}
