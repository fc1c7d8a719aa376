package dev.freshet.compat.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.SharedBroker;
import java.util.List;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.UpdateFeaturesRequestData;
import org.apache.kafka.common.message.UpdateFeaturesRequestData.FeatureUpdateKey;
import org.apache.kafka.common.message.UpdateFeaturesResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@SharedBroker
class FeaturesTest {
  private static final int UPGRADE = 1;
  private static final int SAFE_DOWNGRADE = 2;

  @AutoClose private final RawClient client;

  FeaturesTest(BrokerProcess broker) {
    client = broker.connect();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void anUpdateToTheLevelInForceSucceeds(int version) {
    var answer =
        update(version, to("group.version", 1, UPGRADE), to("transaction.version", 2, UPGRADE));

    assertThat(Errors.forCode(answer.errorCode())).isEqualTo(Errors.NONE);
    assertThat(answer.results())
        .map(result -> result.feature() + " " + Errors.forCode(result.errorCode()))
        .containsExactlyElementsOf(
            version < 2 ? List.of("group.version NONE", "transaction.version NONE") : List.of());
  }

  @ParameterizedTest
  @CsvSource({
    "transaction.version, 3, 1",
    "transaction.version, 1, 1",
    "transaction.version, -1, 2",
    "transaction.version, 2, 0",
    "metadata.version, 7, 3",
    "no.such.version, 1, 1",
    "no.such.version, 0, 2"
  })
  void oneImpossibleUpdateFailsThemAll(String feature, int level, int type) {
    var answer = update(1, to("group.version", 1, UPGRADE), to(feature, level, type));

    assertThat(Errors.forCode(answer.errorCode())).isEqualTo(Errors.INVALID_UPDATE_VERSION);
    assertThat(answer.errorMessage()).contains(feature);
    assertThat(answer.results()).isEmpty();
  }

  @Test
  @Differs("fixed-features")
  void aFeatureCannotBeDowngraded() {
    var answer = update(2, to("transaction.version", 1, SAFE_DOWNGRADE));

    assertThat(Errors.forCode(answer.errorCode())).isEqualTo(Errors.INVALID_UPDATE_VERSION);
    assertThat(answer.errorMessage()).contains("transaction.version", "only at level 2");
  }

  @Test
  @Differs("stored-min-isr")
  void eligibleLeaderReplicasAreOnWithoutAStoredMinimum(BrokerProcess broker) throws Exception {
    var defaults = new ConfigResource(ConfigResource.Type.BROKER, "");
    try (var admin = broker.admin()) {
      assertThat(admin.describeFeatures().featureMetadata().get().finalizedFeatures())
          .containsKey("eligible.leader.replicas.version");
      assertThat(admin.describeConfigs(List.of(defaults)).all().get().get(defaults).entries())
          .noneMatch(config -> config.name().equals("min.insync.replicas"));
    }
  }

  private UpdateFeaturesResponseData update(int version, FeatureUpdateKey... updates) {
    var request = new UpdateFeaturesRequestData();
    request.featureUpdates().addAll(List.of(updates));
    return client.call(request, version);
  }

  private static FeatureUpdateKey to(String feature, int level, int type) {
    return new FeatureUpdateKey()
        .setFeature(feature)
        .setMaxVersionLevel((short) level)
        .setUpgradeType((byte) type);
  }
}
