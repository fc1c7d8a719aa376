package dev.freshet.server.api.records;

import static dev.freshet.server.security.acl.Operation.WRITE;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.ItemGuard;
import dev.freshet.server.api.RefusedRequestException;
import dev.freshet.server.runtime.KeyedLists;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.message.ProduceResponseData.TopicProduceResponse;
import org.apache.kafka.common.protocol.Errors;

/** Produce needs Write on each topic, and on the transactional id if it names one. */
final class ProduceGuard
    extends ItemGuard<ProduceRequestData, ProduceResponseData, TopicProduceData> {
  ProduceGuard() {
    super(ProduceRequestData::topicData, ProduceResponseData::new);
  }

  @Override
  public CompletableFuture<ProduceResponseData> serve(
      Caller caller,
      ProduceRequestData request,
      Supplier<CompletableFuture<ProduceResponseData>> handler) {
    if (request.acks() != 0) {
      return super.serve(caller, request, handler);
    }
    // Nothing is answered, so a closed connection is the only way to say no.
    if (checkWhole(caller, request) != Errors.NONE) {
      throw denied();
    }
    return takeDenied(request.topicData(), topic -> check(caller, topic)).isEmpty()
        ? handler.get()
        : handler.get().thenCompose(rest -> CompletableFuture.failedFuture(denied()));
  }

  private static RefusedRequestException denied() {
    return new RefusedRequestException(
        "a Produce with acks=0 is not authorized, or names an unknown topic id");
  }

  @Override
  protected Errors checkWhole(Caller caller, ProduceRequestData request) {
    String id = request.transactionalId();
    return id == null ? Errors.NONE : caller.checkTransaction(WRITE, id);
  }

  @Override
  protected Errors check(Caller caller, TopicProduceData topic) {
    return caller.version() >= 13
        ? caller.checkTopic(WRITE, topic.topicId())
        : caller.checkTopic(WRITE, topic.name());
  }

  @Override
  protected void addRefusals(ProduceResponseData answer, List<Denied<TopicProduceData>> denied) {
    KeyedLists.append(
        answer.responses(),
        resultsOf(denied, ProduceGuard::refused),
        TopicProduceResponse::name,
        TopicProduceResponse::setName);
  }

  private static TopicProduceResponse refused(TopicProduceData topic, Errors error) {
    var result = new TopicProduceResponse().setName(topic.name()).setTopicId(topic.topicId());
    for (var asked : topic.partitionData()) {
      var partition = new PartitionProduceResponse().setIndex(asked.index()).setBaseOffset(-1);
      result.partitionResponses().add(partition.setErrorCode(error.code()));
    }
    return result;
  }
}
