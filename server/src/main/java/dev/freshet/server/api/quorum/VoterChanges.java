package dev.freshet.server.api.quorum;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.metadata.Controller;
import dev.freshet.server.quorum.Quorum;
import dev.freshet.server.quorum.Verdict;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.kafka.common.message.AddRaftVoterRequestData;
import org.apache.kafka.common.message.AddRaftVoterResponseData;
import org.apache.kafka.common.message.RemoveRaftVoterRequestData;
import org.apache.kafka.common.message.RemoveRaftVoterResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * AddRaftVoter and RemoveRaftVoter. Both answer once the change is committed. A new voter must be
 * running and has told the leader its address, so the request's listeners are not needed.
 */
final class VoterChanges {
  private final Controller controller;
  private final @Nullable Quorum quorum;

  VoterChanges(Controller controller, @Nullable Quorum quorum) {
    this.controller = controller;
    this.quorum = quorum;
  }

  CompletableFuture<AddRaftVoterResponseData> add(AddRaftVoterRequestData request) {
    return change(
            request.clusterId(), to -> to.addVoter(request.voterId(), request.voterDirectoryId()))
        .thenApply(VoterChanges::added);
  }

  CompletableFuture<RemoveRaftVoterResponseData> remove(RemoveRaftVoterRequestData request) {
    return change(
            request.clusterId(),
            from -> from.removeVoter(request.voterId(), request.voterDirectoryId()))
        .thenApply(VoterChanges::removed);
  }

  private CompletableFuture<Verdict> change(
      @Nullable String clusterId, Function<Quorum, CompletableFuture<Verdict>> change) {
    String ownId = controller.image().clusterId();
    if (clusterId != null && !clusterId.equals(ownId)) {
      return completedFuture(
          new Verdict(Errors.INCONSISTENT_CLUSTER_ID, "This cluster has the id " + ownId + "."));
    }
    if (quorum == null) {
      return completedFuture(
          new Verdict(
              Errors.UNSUPPORTED_VERSION,
              "This is a single node. Restart it with the settings of a cluster first."));
    }
    return change
        .apply(quorum)
        .exceptionally(
            failure ->
                new Verdict(
                    Errors.REQUEST_TIMED_OUT,
                    "The quorum did not confirm the change: "
                        + Objects.requireNonNullElse(failure.getCause(), failure).getMessage()));
  }

  static AddRaftVoterResponseData added(Verdict verdict) {
    return new AddRaftVoterResponseData()
        .setErrorCode(verdict.error().code())
        .setErrorMessage(messageOf(verdict));
  }

  static RemoveRaftVoterResponseData removed(Verdict verdict) {
    return new RemoveRaftVoterResponseData()
        .setErrorCode(verdict.error().code())
        .setErrorMessage(messageOf(verdict));
  }

  private static @Nullable String messageOf(Verdict verdict) {
    return verdict.error() == Errors.NONE ? null : verdict.message();
  }
}
