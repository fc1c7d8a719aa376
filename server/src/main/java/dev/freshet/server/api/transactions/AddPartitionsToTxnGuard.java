package dev.freshet.server.api.transactions;

import static dev.freshet.server.security.acl.Operation.CLUSTER_ACTION;
import static dev.freshet.server.security.acl.Operation.WRITE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import dev.freshet.server.metadata.TopicNames;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData;
import org.apache.kafka.common.protocol.Errors;

/**
 * From version 4, which is for brokers, AddPartitionsToTxn needs ClusterAction. Before, it needs
 * Write on the transactional id and on each topic, and adds all partitions or none.
 */
final class AddPartitionsToTxnGuard
    implements Guard<AddPartitionsToTxnRequestData, AddPartitionsToTxnResponseData> {
  @Override
  public CompletableFuture<AddPartitionsToTxnResponseData> serve(
      Caller caller,
      AddPartitionsToTxnRequestData request,
      Supplier<CompletableFuture<AddPartitionsToTxnResponseData>> handler) {
    Errors error =
        caller.version() >= 4
            ? caller.checkCluster(CLUSTER_ACTION)
            : caller.checkTransaction(WRITE, request.v3AndBelowTransactionalId());
    if (error != Errors.NONE) {
      return completedFuture(refuse(request, caller.version(), error));
    }
    Set<String> denied = new HashSet<>();
    for (var topic : request.v3AndBelowTopics()) {
      if (TopicNames.isInternal(topic.name())
          || caller.checkTopic(WRITE, topic.name()) != Errors.NONE) {
        denied.add(topic.name());
      }
    }
    return denied.isEmpty()
        ? handler.get()
        : completedFuture(
            refuseTopics(
                request,
                name ->
                    denied.contains(name)
                        ? Errors.TOPIC_AUTHORIZATION_FAILED
                        : Errors.OPERATION_NOT_ATTEMPTED));
  }

  @Override
  public AddPartitionsToTxnResponseData refuse(
      AddPartitionsToTxnRequestData request, short version, Errors error) {
    return version >= 4
        ? new AddPartitionsToTxnResponseData().setErrorCode(error.code())
        : refuseTopics(request, name -> error);
  }

  private static AddPartitionsToTxnResponseData refuseTopics(
      AddPartitionsToTxnRequestData request, Function<String, Errors> errorOf) {
    return new AddPartitionsToTxnResponseData()
        .setResultsByTopicV3AndBelow(
            AddPartitionsToTxnHandler.topicResults(
                request.v3AndBelowTopics(), partition -> errorOf.apply(partition.topic()).code()));
  }
}
