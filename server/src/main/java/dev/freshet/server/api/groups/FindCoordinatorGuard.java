package dev.freshet.server.api.groups;

import static dev.freshet.server.security.acl.Operation.CLUSTER_ACTION;
import static dev.freshet.server.security.acl.Operation.DESCRIBE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import dev.freshet.server.api.ItemGuard;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.FindCoordinatorResponseData.Coordinator;
import org.apache.kafka.common.protocol.Errors;

/** FindCoordinator needs Describe on each group or transactional id. */
final class FindCoordinatorGuard
    implements Guard<FindCoordinatorRequestData, FindCoordinatorResponseData> {
  @Override
  public CompletableFuture<FindCoordinatorResponseData> serve(
      Caller caller,
      FindCoordinatorRequestData request,
      Supplier<CompletableFuture<FindCoordinatorResponseData>> handler) {
    if (caller.version() < 4) {
      Errors error = check(caller, request.keyType(), request.key());
      return error == Errors.NONE
          ? handler.get()
          : completedFuture(refuse(request, caller.version(), error));
    }
    List<String> keys = request.coordinatorKeys();
    List<Coordinator> refused =
        ItemGuard.resultsOf(
            ItemGuard.takeDenied(keys, key -> check(caller, request.keyType(), key)),
            FindCoordinatorGuard::refused);
    return keys.isEmpty()
        ? completedFuture(new FindCoordinatorResponseData().setCoordinators(refused))
        : caller.amend(
            handler.get(),
            answer -> answer.setCoordinators(ItemGuard.joined(answer.coordinators(), refused)));
  }

  private static Errors check(Caller caller, byte keyType, String key) {
    return switch (keyType) {
      case FindCoordinatorHandler.GROUP -> caller.checkGroup(DESCRIBE, key);
      case FindCoordinatorHandler.TRANSACTION -> caller.checkTransaction(DESCRIBE, key);
      default -> caller.checkCluster(CLUSTER_ACTION);
    };
  }

  @Override
  public FindCoordinatorResponseData refuse(
      FindCoordinatorRequestData request, short version, Errors error) {
    var answer = new FindCoordinatorResponseData();
    return version < 4
        ? answer
            .setErrorCode(error.code())
            .setErrorMessage(error.message())
            .setNodeId(-1)
            .setPort(-1)
        : answer.setCoordinators(
            request.coordinatorKeys().stream().map(key -> refused(key, error)).toList());
  }

  private static Coordinator refused(String key, Errors error) {
    return new Coordinator().setKey(key).setErrorCode(error.code()).setNodeId(-1).setPort(-1);
  }
}
