package dev.freshet.server.api.sharegroups;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.runtime.Futures;
import dev.freshet.server.sharestate.DeliveryState;
import dev.freshet.server.sharestate.SharePartitionKey;
import dev.freshet.server.sharestate.StateBatch;
import dev.freshet.server.sharestate.StateCall;
import dev.freshet.server.sharestate.StateCalls;
import dev.freshet.server.sharestate.StoredState;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.DeleteShareGroupStateRequestData;
import org.apache.kafka.common.message.DeleteShareGroupStateResponseData;
import org.apache.kafka.common.message.DeleteShareGroupStateResponseData.DeleteStateResult;
import org.apache.kafka.common.message.InitializeShareGroupStateRequestData;
import org.apache.kafka.common.message.InitializeShareGroupStateResponseData;
import org.apache.kafka.common.message.InitializeShareGroupStateResponseData.InitializeStateResult;
import org.apache.kafka.common.message.ReadShareGroupStateRequestData;
import org.apache.kafka.common.message.ReadShareGroupStateResponseData;
import org.apache.kafka.common.message.ReadShareGroupStateResponseData.ReadStateResult;
import org.apache.kafka.common.message.ReadShareGroupStateSummaryRequestData;
import org.apache.kafka.common.message.ReadShareGroupStateSummaryResponseData;
import org.apache.kafka.common.message.ReadShareGroupStateSummaryResponseData.ReadStateSummaryResult;
import org.apache.kafka.common.message.WriteShareGroupStateRequestData;
import org.apache.kafka.common.message.WriteShareGroupStateResponseData;
import org.apache.kafka.common.message.WriteShareGroupStateResponseData.WriteStateResult;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The five APIs by which brokers reach each other's share coordinator. Version 1 of the write and
 * of the summary has the count of records that are done with.
 */
final class StateHandlers {
  private final StateCalls states;

  StateHandlers(StateCalls states) {
    this.states = states;
  }

  /** Handlers that answer every partition with an error, at once. */
  static StateHandlers refusing(Errors error) {
    return new StateHandlers(call -> completedFuture(StoredState.failed(error)));
  }

  CompletableFuture<InitializeShareGroupStateResponseData> initialize(
      InitializeShareGroupStateRequestData request) {
    var response = new InitializeShareGroupStateResponseData();
    var answers = new Answers(request.groupId());
    for (var topic : request.topics()) {
      var results = new InitializeStateResult().setTopicId(topic.topicId());
      response.results().add(results);
      for (var asked : topic.partitions()) {
        var result =
            new InitializeShareGroupStateResponseData.PartitionResult()
                .setPartition(asked.partition());
        results.partitions().add(result);
        answers.ask(
            new StateCall.Initialize(
                answers.key(topic.topicId(), asked.partition()),
                asked.stateEpoch(),
                asked.startOffset()),
            (state, message) -> result.setErrorCode(state.error().code()).setErrorMessage(message));
      }
    }
    return answers.then(response);
  }

  CompletableFuture<ReadShareGroupStateResponseData> read(ReadShareGroupStateRequestData request) {
    var response = new ReadShareGroupStateResponseData();
    var answers = new Answers(request.groupId());
    for (var topic : request.topics()) {
      var results = new ReadStateResult().setTopicId(topic.topicId());
      response.results().add(results);
      for (var asked : topic.partitions()) {
        var result =
            new ReadShareGroupStateResponseData.PartitionResult().setPartition(asked.partition());
        results.partitions().add(result);
        answers.ask(
            new StateCall.Read(
                answers.key(topic.topicId(), asked.partition()), asked.leaderEpoch()),
            (state, message) ->
                result
                    .setErrorCode(state.error().code())
                    .setErrorMessage(message)
                    .setStateEpoch(state.stateEpoch())
                    .setStartOffset(state.startOffset())
                    .setStateBatches(state.batches().stream().map(StateHandlers::sent).toList()));
      }
    }
    return answers.then(response);
  }

  CompletableFuture<WriteShareGroupStateResponseData> write(
      WriteShareGroupStateRequestData request) {
    var response = new WriteShareGroupStateResponseData();
    var answers = new Answers(request.groupId());
    for (var topic : request.topics()) {
      var results = new WriteStateResult().setTopicId(topic.topicId());
      response.results().add(results);
      for (var asked : topic.partitions()) {
        var result =
            new WriteShareGroupStateResponseData.PartitionResult().setPartition(asked.partition());
        results.partitions().add(result);
        answers.ask(
            new StateCall.Write(
                answers.key(topic.topicId(), asked.partition()),
                asked.stateEpoch(),
                asked.leaderEpoch(),
                asked.startOffset(),
                asked.deliveryCompleteCount(),
                asked.stateBatches().stream().map(StateHandlers::received).toList()),
            (state, message) -> result.setErrorCode(state.error().code()).setErrorMessage(message));
      }
    }
    return answers.then(response);
  }

  CompletableFuture<DeleteShareGroupStateResponseData> delete(
      DeleteShareGroupStateRequestData request) {
    var response = new DeleteShareGroupStateResponseData();
    var answers = new Answers(request.groupId());
    for (var topic : request.topics()) {
      var results = new DeleteStateResult().setTopicId(topic.topicId());
      response.results().add(results);
      for (var asked : topic.partitions()) {
        var result =
            new DeleteShareGroupStateResponseData.PartitionResult().setPartition(asked.partition());
        results.partitions().add(result);
        answers.ask(
            new StateCall.Delete(answers.key(topic.topicId(), asked.partition())),
            (state, message) -> result.setErrorCode(state.error().code()).setErrorMessage(message));
      }
    }
    return answers.then(response);
  }

  CompletableFuture<ReadShareGroupStateSummaryResponseData> summarize(
      ReadShareGroupStateSummaryRequestData request) {
    var response = new ReadShareGroupStateSummaryResponseData();
    var answers = new Answers(request.groupId());
    for (var topic : request.topics()) {
      var results = new ReadStateSummaryResult().setTopicId(topic.topicId());
      response.results().add(results);
      for (var asked : topic.partitions()) {
        var result =
            new ReadShareGroupStateSummaryResponseData.PartitionResult()
                .setPartition(asked.partition());
        results.partitions().add(result);
        answers.ask(
            new StateCall.Summarize(answers.key(topic.topicId(), asked.partition())),
            (state, message) ->
                result
                    .setErrorCode(state.error().code())
                    .setErrorMessage(message)
                    .setStateEpoch(state.stateEpoch())
                    .setLeaderEpoch(state.leaderEpoch())
                    .setStartOffset(state.startOffset())
                    .setDeliveryCompleteCount(state.deliveryCompleteCount()));
      }
    }
    return answers.then(response);
  }

  private static ReadShareGroupStateResponseData.StateBatch sent(StateBatch batch) {
    return new ReadShareGroupStateResponseData.StateBatch()
        .setFirstOffset(batch.firstOffset())
        .setLastOffset(batch.lastOffset())
        .setDeliveryState(batch.state().code())
        .setDeliveryCount((short) batch.deliveryCount());
  }

  /** An unknown state gives a batch that the coordinator refuses. */
  private static StateBatch received(WriteShareGroupStateRequestData.StateBatch batch) {
    DeliveryState state = DeliveryState.forCode(batch.deliveryState());
    return state == null
        ? new StateBatch(-1, -1, DeliveryState.AVAILABLE, -1)
        : new StateBatch(batch.firstOffset(), batch.lastOffset(), state, batch.deliveryCount());
  }

  /** The calls of one request. */
  private final class Answers {
    private final String groupId;
    private final List<CompletableFuture<Void>> pending = new ArrayList<>();

    Answers(String groupId) {
      this.groupId = groupId;
    }

    SharePartitionKey key(Uuid topicId, int partition) {
      return new SharePartitionKey(groupId, topicId, partition);
    }

    /** The consumer also gets the message that goes with the state's error. */
    void ask(StateCall call, BiConsumer<StoredState, @Nullable String> fill) {
      pending.add(
          states.call(call).thenAccept(state -> fill.accept(state, message(call, state.error()))));
    }

    <A> CompletableFuture<A> then(A response) {
      return Futures.allOf(pending).thenApply(done -> response);
    }
  }

  private static @Nullable String message(StateCall call, Errors error) {
    return switch (error) {
      case NONE -> null;
      case INVALID_REQUEST ->
          Objects.requireNonNullElse(call.flaw(), "The group has no state in this partition.");
      default -> error.message();
    };
  }
}
