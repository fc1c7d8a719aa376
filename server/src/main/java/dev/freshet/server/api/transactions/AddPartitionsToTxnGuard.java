package dev.freshet.server.api.transactions;

import static dev.freshet.server.security.acl.Operation.CLUSTER_ACTION;
import static dev.freshet.server.security.acl.Operation.WRITE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.runtime.KeyedLists;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData.AddPartitionsToTxnPartitionResult;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData.AddPartitionsToTxnTopicResult;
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
    List<AddPartitionsToTxnTopicResult> topics = new ArrayList<>();
    for (var topic : request.v3AndBelowTopics()) {
      short code = errorOf.apply(topic.name()).code();
      var result = new AddPartitionsToTxnTopicResult().setName(topic.name());
      KeyedLists.fillNumbered(
          result.resultsByPartition(),
          topic.partitions().stream()
              .map(
                  index ->
                      new AddPartitionsToTxnPartitionResult()
                          .setPartitionIndex(index)
                          .setPartitionErrorCode(code))
              .toList(),
          AddPartitionsToTxnPartitionResult::partitionIndex,
          AddPartitionsToTxnPartitionResult::setPartitionIndex);
      topics.add(result);
    }
    var answer = new AddPartitionsToTxnResponseData();
    KeyedLists.fill(
        answer.resultsByTopicV3AndBelow(),
        topics,
        AddPartitionsToTxnTopicResult::name,
        AddPartitionsToTxnTopicResult::setName);
    return answer;
  }
}
