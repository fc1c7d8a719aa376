package dev.freshet.server.api.topics;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Guard;
import dev.freshet.server.api.Handler;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.cluster.PartitionName;
import dev.freshet.server.metadata.cluster.Reassignments;
import dev.freshet.server.metadata.cluster.Reassignments.Move;
import dev.freshet.server.security.acl.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData.ReassignablePartition;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData.ReassignableTopic;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData.ReassignablePartitionResponse;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData.ReassignableTopicResponse;

/**
 * AlterPartitionReassignments. Null replicas cancel a move. v1 can forbid a change of the
 * replication factor.
 */
final class AlterPartitionReassignmentsHandler
    implements Handler<AlterPartitionReassignmentsRequestData> {
  private final Controller controller;

  AlterPartitionReassignmentsHandler(Controller controller) {
    this.controller = controller;
  }

  Api<AlterPartitionReassignmentsRequestData> api() {
    return new Api<>(
        "AlterPartitionReassignments",
        45,
        0,
        1,
        0,
        () -> new AlterPartitionReassignmentsRequestData(),
        this,
        () ->
            Guard.onCluster(
                Operation.ALTER,
                (request, version, error) ->
                    refuse(request, Outcome.refused(error, error.message()))));
  }

  @Override
  public CompletableFuture<AlterPartitionReassignmentsResponseData> handle(
      Call call, AlterPartitionReassignmentsRequestData request) {
    List<Move> moves = new ArrayList<>();
    for (ReassignableTopic topic : request.topics()) {
      for (ReassignablePartition partition : topic.partitions()) {
        moves.add(
            new Move(
                new PartitionName(topic.name(), partition.partitionIndex()), partition.replicas()));
      }
    }
    return controller
        .decide(
            decision ->
                Reassignments.start(decision, moves, request.allowReplicationFactorChange()))
        .thenApply(outcomes -> answer(request, outcomes.iterator()::next))
        .exceptionally(failure -> refuse(request, Outcome.ofFailure(failure)));
  }

  private static AlterPartitionReassignmentsResponseData refuse(
      AlterPartitionReassignmentsRequestData request, Outcome<?> why) {
    return answer(request, () -> why)
        .setErrorCode(why.error().code())
        .setErrorMessage(why.message());
  }

  private static AlterPartitionReassignmentsResponseData answer(
      AlterPartitionReassignmentsRequestData request, Supplier<Outcome<?>> nextOutcome) {
    var response =
        new AlterPartitionReassignmentsResponseData()
            .setAllowReplicationFactorChange(request.allowReplicationFactorChange())
            .setErrorMessage(null);
    for (ReassignableTopic topic : request.topics()) {
      var answered = new ReassignableTopicResponse().setName(topic.name());
      for (ReassignablePartition partition : topic.partitions()) {
        Outcome<?> outcome = nextOutcome.get();
        answered
            .partitions()
            .add(
                new ReassignablePartitionResponse()
                    .setPartitionIndex(partition.partitionIndex())
                    .setErrorCode(outcome.error().code())
                    .setErrorMessage(outcome.message()));
      }
      response.responses().add(answered);
    }
    return response;
  }
}
