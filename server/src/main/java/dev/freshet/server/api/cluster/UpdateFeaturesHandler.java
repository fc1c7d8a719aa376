package dev.freshet.server.api.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Guard;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.metadata.Features;
import dev.freshet.server.security.acl.Operation;
import java.util.Optional;
import org.apache.kafka.common.message.UpdateFeaturesRequestData;
import org.apache.kafka.common.message.UpdateFeaturesRequestData.FeatureUpdateKey;
import org.apache.kafka.common.message.UpdateFeaturesResponseData;
import org.apache.kafka.common.message.UpdateFeaturesResponseData.UpdatableFeatureResult;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * UpdateFeatures. Each feature is supported at one level, so only an update to that level succeeds,
 * and it changes nothing. Version 1 adds the kind of update; 2 drops the result for each feature.
 */
final class UpdateFeaturesHandler {
  private static final byte UPGRADE = 1;
  private static final byte UNSAFE_DOWNGRADE = 3;

  private UpdateFeaturesHandler() {}

  static Api<UpdateFeaturesRequestData> api() {
    return new Api<>(
        "UpdateFeatures",
        57,
        0,
        2,
        0,
        () -> new UpdateFeaturesRequestData(),
        (call, request) -> completedFuture(answer(request)),
        () -> Guard.onCluster(Operation.ALTER, (request, version, error) -> outcome(error, null)));
  }

  private static UpdateFeaturesResponseData answer(UpdateFeaturesRequestData request) {
    UpdateFeaturesResponseData answer = outcome(Errors.NONE, null);
    for (FeatureUpdateKey update : request.featureUpdates()) {
      String problem = problemWith(update);
      if (problem != null) {
        return outcome(
            Errors.INVALID_UPDATE_VERSION,
            "No feature was updated, because %s cannot be set to %d: %s."
                .formatted(
                    ConfigException.printable(update.feature()),
                    update.maxVersionLevel(),
                    problem));
      }
      if (answer.results().find(update.feature()) == null) {
        var result = new UpdatableFeatureResult().setFeature(update.feature());
        answer.results().add(result.setErrorMessage(null));
      }
    }
    return answer;
  }

  private static @Nullable String problemWith(FeatureUpdateKey update) {
    if (update.upgradeType() < UPGRADE || update.upgradeType() > UNSAFE_DOWNGRADE) {
      return "the upgrade type " + update.upgradeType() + " is unknown";
    }
    Optional<Short> level = Features.levelOf(update.feature());
    if (level.isEmpty()) {
      return "there is no such feature";
    }
    return level.get() == update.maxVersionLevel()
        ? null
        : "Freshet supports it only at level " + level.get();
  }

  private static UpdateFeaturesResponseData outcome(Errors error, @Nullable String message) {
    return new UpdateFeaturesResponseData().setErrorCode(error.code()).setErrorMessage(message);
  }
}
