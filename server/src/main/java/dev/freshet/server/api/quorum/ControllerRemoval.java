package dev.freshet.server.api.quorum;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.cluster.BrokerRules;
import dev.freshet.server.quorum.Quorum;
import dev.freshet.server.quorum.QuorumStatus;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.UnregisterControllerResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * UnregisterController. All that the metadata holds of a controller is which records it can read.
 * Once that is forgotten, the controller no longer holds back changes that are too new for it.
 */
final class ControllerRemoval {
  private final Controller controller;
  private final @Nullable Quorum quorum;

  ControllerRemoval(Controller controller, @Nullable Quorum quorum) {
    this.controller = controller;
    this.quorum = quorum;
  }

  CompletableFuture<UnregisterControllerResponseData> unregister(int nodeId) {
    if (quorum == null) {
      return nodeId == controller.image().brokerConfig().nodeId()
          ? refusal("Node " + nodeId + " is the only controller.")
          : forget(nodeId);
    }
    return quorum
        .describe()
        .thenCompose(status -> forgetUnlessItVotes(status, nodeId))
        .exceptionally(failure -> answer(Errors.REQUEST_TIMED_OUT, QuorumDescription.NO_LEADER));
  }

  private CompletableFuture<UnregisterControllerResponseData> forgetUnlessItVotes(
      QuorumStatus status, int nodeId) {
    return status.voters().stream().anyMatch(voter -> voter.nodeId() == nodeId)
        ? refusal(
            "Controller %d has a vote. Run kafka-metadata-quorum remove-controller first."
                .formatted(nodeId))
        : forget(nodeId);
  }

  private CompletableFuture<UnregisterControllerResponseData> forget(int nodeId) {
    return controller
        .decide(List.of(nodeId), BrokerRules::unregisterController, false)
        .thenApply(outcomes -> answer(outcomes.get(0).error(), outcomes.get(0).message()));
  }

  private static CompletableFuture<UnregisterControllerResponseData> refusal(String message) {
    return completedFuture(answer(Errors.INVALID_REQUEST, message));
  }

  static UnregisterControllerResponseData answer(Errors error, @Nullable String message) {
    return new UnregisterControllerResponseData()
        .setErrorCode(error.code())
        .setErrorMessage(message);
  }
}
