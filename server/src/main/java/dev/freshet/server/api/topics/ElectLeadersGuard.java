package dev.freshet.server.api.topics;

import static dev.freshet.server.security.acl.Operation.ALTER;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.ElectLeadersResponseData;
import org.apache.kafka.common.protocol.Errors;

/**
 * ElectLeaders needs Alter on the cluster. An election of all leaders reports on the topics that
 * the caller may describe.
 */
final class ElectLeadersGuard implements Guard<ElectLeadersRequestData, ElectLeadersResponseData> {
  @Override
  public ElectLeadersResponseData refuse(
      ElectLeadersRequestData request, short version, Errors error) {
    return ElectLeadersHandler.refuse(request, version, error);
  }

  @Override
  public CompletableFuture<ElectLeadersResponseData> serve(
      Caller caller,
      ElectLeadersRequestData request,
      Supplier<CompletableFuture<ElectLeadersResponseData>> handler) {
    Errors error = caller.checkCluster(ALTER);
    if (error != Errors.NONE) {
      return completedFuture(refuse(request, caller.version(), error));
    }
    if (request.topicPartitions() != null) {
      return handler.get();
    }
    return caller.amend(
        handler.get(),
        answer ->
            answer.setReplicaElectionResults(
                answer.replicaElectionResults().stream()
                    .filter(topic -> caller.sees(topic.topic()))
                    .toList()));
  }
}
