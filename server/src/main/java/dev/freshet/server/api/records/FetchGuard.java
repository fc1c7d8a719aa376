package dev.freshet.server.api.records;

import static dev.freshet.server.security.acl.Operation.CLUSTER_ACTION;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.FetchableTopicResponse;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * A Fetch with a replica id needs ClusterAction. Any other needs Read on each topic, which {@link
 * FetchReader} checks at every look, since a session's topics are not in the request.
 */
final class FetchGuard implements Guard<FetchRequestData, FetchResponseData> {
  @Override
  public CompletableFuture<FetchResponseData> serve(
      Caller caller,
      FetchRequestData request,
      Supplier<CompletableFuture<FetchResponseData>> handler) {
    int replicaId =
        caller.version() >= 15 ? request.replicaState().replicaId() : request.replicaId();
    return replicaId >= 0 && caller.checkCluster(CLUSTER_ACTION) != Errors.NONE
        ? completedFuture(refuse(request, caller.version(), Errors.TOPIC_AUTHORIZATION_FAILED))
        : handler.get();
  }

  /** A request within a session may list no partition, so there the error is the answer's own. */
  @Override
  public FetchResponseData refuse(FetchRequestData request, short version, Errors error) {
    var answer = new FetchResponseData();
    if (request.sessionEpoch() > 0) {
      return answer.setErrorCode(error.code());
    }
    for (var topic : request.topics()) {
      var result = new FetchableTopicResponse().setTopic(topic.topic()).setTopicId(topic.topicId());
      answer.responses().add(result);
      for (var asked : topic.partitions()) {
        result
            .partitions()
            .add(
                new PartitionData()
                    .setPartitionIndex(asked.partition())
                    .setErrorCode(error.code())
                    .setHighWatermark(-1)
                    .setRecords(MemoryRecords.EMPTY));
      }
    }
    return answer;
  }
}
