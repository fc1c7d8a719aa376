package dev.freshet.server.api.topics;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.NewPartitions;
import dev.freshet.server.metadata.Outcome;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsAssignment;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsTopic;
import org.apache.kafka.common.message.CreatePartitionsResponseData;
import org.apache.kafka.common.message.CreatePartitionsResponseData.CreatePartitionsTopicResult;
import org.apache.kafka.common.protocol.Errors;

/** CreatePartitions. Its versions differ only in encoding and throttling. */
final class CreatePartitionsHandler implements Handler<CreatePartitionsRequestData> {
  private final Controller controller;

  CreatePartitionsHandler(Controller controller) {
    this.controller = controller;
  }

  Api<CreatePartitionsRequestData> api() {
    return new Api<>(
        "CreatePartitions",
        37,
        0,
        3,
        2,
        () -> new CreatePartitionsRequestData(),
        this,
        () -> new CreatePartitionsGuard());
  }

  @Override
  public CompletableFuture<CreatePartitionsResponseData> handle(
      Call call, CreatePartitionsRequestData request) {
    var response = new CreatePartitionsResponseData();
    var mentions = Mentions.of(request.topics(), CreatePartitionsTopic::name);
    for (CreatePartitionsTopic topic : mentions.repeated()) {
      var refusal = Outcome.refused(Errors.INVALID_REQUEST, Mentions.REPEATED);
      response.results().add(result(topic.name(), refusal));
    }
    List<NewPartitions> wanted =
        mentions.single().stream().map(CreatePartitionsHandler::translate).toList();
    return controller
        .createPartitions(wanted, request.validateOnly())
        .thenApply(
            outcomes -> {
              for (int i = 0; i < wanted.size(); i++) {
                response.results().add(result(wanted.get(i).topic(), outcomes.get(i)));
              }
              return response;
            });
  }

  private static NewPartitions translate(CreatePartitionsTopic topic) {
    List<List<Integer>> assignments =
        topic.assignments() == null
            ? null
            : topic.assignments().stream().map(CreatePartitionsAssignment::brokerIds).toList();
    return new NewPartitions(topic.name(), topic.count(), assignments);
  }

  private static CreatePartitionsTopicResult result(String name, Outcome<?> outcome) {
    return new CreatePartitionsTopicResult()
        .setName(name)
        .setErrorCode(outcome.error().code())
        .setErrorMessage(outcome.message());
  }
}
