package dev.freshet.compat.tools;

import static dev.freshet.compat.tools.Tool.METADATA_QUORUM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerKind;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.ClusterProcess;
import dev.freshet.compat.harness.ClusterProcess.Role;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.SharedBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.message.UnregisterControllerRequestData;
import org.apache.kafka.common.message.UnregisterControllerResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@SharedBroker
class MetadataQuorumToolTest {
  @Test
  void aSingleNodeIsAQuorumOfOne(BrokerProcess broker) {
    assertThat(METADATA_QUORUM.run(broker, "describe --status").rows())
        .contains("LeaderId: 1", "MaxFollowerLag: 0", "CurrentObservers: []")
        .anyMatch(row -> row.startsWith("CurrentVoters: [{\"id\": 1"));
  }

  /** On Kafka this needs folders that were formatted for a dynamic quorum. */
  @Test
  @FreshetOnly
  @Tag("heavy")
  void aControllerIsAddedAndRemoved(@TempDir Path folder) throws IOException {
    var roles = List.of(Role.CONTROLLER, Role.BROKER);
    try (var cluster = ClusterProcess.create(BrokerKind.selected(), roles)) {
      BrokerProcess broker = cluster.node(2);
      BrokerProcess added = cluster.add(Role.CONTROLLER);
      cluster.start();
      cluster.await(() -> assertThat(added.log()).contains("is ready"));
      String addedId = directoryIdOf(added);
      assertThat(METADATA_QUORUM.run(broker, "describe --replication").rows())
          .anyMatch(row -> row.startsWith("1 ") && row.endsWith(" Leader"))
          .anyMatch(row -> row.startsWith("2 ") && row.endsWith(" Observer"))
          .anyMatch(row -> row.startsWith("3 " + addedId) && row.endsWith(" Observer"));

      Path file =
          Files.write(
              folder.resolve("controller.properties"),
              List.of(
                  "node.id=3",
                  "process.roles=controller",
                  "controller.listener.names=CONTROLLER",
                  "listeners=CONTROLLER://" + added.controllerAddress(),
                  "log.dirs=" + added.dataDir()));
      METADATA_QUORUM.run(broker, "--command-config " + file + " add-controller").assertSuccess();
      String removal = "remove-controller --controller-id 1 --controller-directory-id ";
      assertThat(METADATA_QUORUM.run(broker, removal + addedId).failure())
          .contains("No voter has the id 1");
      METADATA_QUORUM.run(broker, removal + directoryIdOf(cluster.node(1))).assertSuccess();
      cluster.node(1).kill();

      cluster.createTopic(1, 1, Map.of());
      assertThat(METADATA_QUORUM.run(broker, "describe --status").rows())
          .contains(
              "LeaderId: 3",
              "CurrentVoters: [{\"id\": 3, \"directoryId\": \"%s\", \"endpoints\": [\"CONTROLLER://%s\"]}]"
                  .formatted(addedId, added.controllerAddress()));
    }
  }

  @Test
  @Differs("unregister-voter")
  @Tag("heavy")
  void aControllerIsUnregisteredOnlyWithoutAVote() throws Exception {
    var roles = List.of(Role.CONTROLLER, Role.CONTROLLER, Role.BROKER);
    try (var cluster = ClusterProcess.create(BrokerKind.selected(), roles).start();
        var admin = cluster.node(3).admin();
        var client = cluster.node(3).connect()) {
      IntFunction<Errors> unregister =
          nodeId -> {
            var request = new UnregisterControllerRequestData().setControllerId(nodeId);
            return Errors.forCode(
                client.<UnregisterControllerResponseData>call(request, 0).errorCode());
          };
      cluster.await(() -> assertThat(cluster.node(2).log()).contains("is ready"));
      assertThat(unregister.apply(1)).isEqualTo(Errors.INVALID_REQUEST);
      assertThat(unregister.apply(2)).isEqualTo(Errors.INVALID_REQUEST);
      assertThat(unregister.apply(3)).isEqualTo(Errors.CONTROLLER_ID_NOT_REGISTERED);

      admin.removeRaftVoter(2, Uuid.fromString(directoryIdOf(cluster.node(2)))).all().get();
      cluster.node(2).kill();

      assertThat(unregister.apply(2)).isEqualTo(Errors.NONE);
      assertThat(unregister.apply(2)).isEqualTo(Errors.CONTROLLER_ID_NOT_REGISTERED);
    }
  }

  @Test
  @Differs("controller-listener")
  @Tag("heavy")
  void toolsCannotBootstrapFromAController() {
    try (var cluster = ClusterProcess.create(1).set("freshet.quorum.enable", true).start();
        var admin =
            Admin.create(
                Map.of(
                    "bootstrap.controllers", cluster.node(1).controllerAddress(),
                    "request.timeout.ms", 1000,
                    "default.api.timeout.ms", 2000))) {
      assertThat(admin.describeMetadataQuorum().quorumInfo())
          .failsWithin(Duration.ofMinutes(1))
          .withThrowableThat()
          .withCauseInstanceOf(TimeoutException.class);

      assertThat(cluster.leadingController()).isEqualTo(1);
      assertThat(cluster.node(1).log()).doesNotContain("\tat ");
    }
  }

  private static String directoryIdOf(BrokerProcess node) throws IOException {
    return Utils.loadProps(node.dataDir().resolve("meta.properties").toString())
        .getProperty("directory.id");
  }
}
