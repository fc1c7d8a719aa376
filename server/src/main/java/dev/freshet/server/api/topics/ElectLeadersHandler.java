package dev.freshet.server.api.topics;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Decision;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.cluster.Elections;
import dev.freshet.server.metadata.cluster.PartitionName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.ElectLeadersRequestData.TopicPartitions;
import org.apache.kafka.common.message.ElectLeadersResponseData;
import org.apache.kafka.common.message.ElectLeadersResponseData.PartitionResult;
import org.apache.kafka.common.message.ElectLeadersResponseData.ReplicaElectionResult;
import org.apache.kafka.common.protocol.Errors;

/**
 * ElectLeaders. v0 elects preferred leaders; v1 adds unclean elections and an error for the whole
 * request. A null list means every partition, and those that need no election are then left out.
 */
final class ElectLeadersHandler implements Handler<ElectLeadersRequestData> {
  private static final byte PREFERRED = 0;
  private static final byte UNCLEAN = 1;

  private final Controller controller;

  ElectLeadersHandler(Controller controller) {
    this.controller = controller;
  }

  Api<ElectLeadersRequestData> api() {
    return new Api<>(
        "ElectLeaders",
        43,
        0,
        2,
        2,
        () -> new ElectLeadersRequestData(),
        this,
        () -> new ElectLeadersGuard());
  }

  @Override
  public CompletableFuture<ElectLeadersResponseData> handle(
      Call call, ElectLeadersRequestData request) {
    if (request.electionType() != PREFERRED && request.electionType() != UNCLEAN) {
      return completedFuture(refuse(request, call.version(), Errors.INVALID_REQUEST));
    }
    short version = call.version();
    return controller
        .decide(decision -> elect(decision, request))
        .exceptionally(failure -> refuse(request, version, Outcome.ofFailure(failure).error()));
  }

  private static ElectLeadersResponseData elect(
      Decision decision, ElectLeadersRequestData request) {
    boolean all = request.topicPartitions() == null;
    List<PartitionName> names = all ? allIn(decision.before()) : listedIn(request);
    var type =
        request.electionType() == UNCLEAN ? Elections.Type.UNCLEAN : Elections.Type.PREFERRED;
    List<Outcome<Integer>> outcomes = Elections.hold(decision, type, names);
    Map<String, ReplicaElectionResult> topics = new LinkedHashMap<>();
    for (int i = 0; i < names.size(); i++) {
      Outcome<Integer> outcome = outcomes.get(i);
      var topic =
          topics.computeIfAbsent(
              names.get(i).topic(), name -> new ReplicaElectionResult().setTopic(name));
      if (!all || outcome.error() != Errors.ELECTION_NOT_NEEDED) {
        topic
            .partitionResult()
            .add(result(names.get(i).index(), outcome.error()).setErrorMessage(outcome.message()));
      }
    }
    return new ElectLeadersResponseData().setReplicaElectionResults(List.copyOf(topics.values()));
  }

  private static List<PartitionName> allIn(MetadataImage image) {
    List<PartitionName> names = new ArrayList<>();
    for (TopicImage topic : image.topics()) {
      for (int index = 0; index < topic.partitions().size(); index++) {
        names.add(new PartitionName(topic.name(), index));
      }
    }
    return names;
  }

  private static List<PartitionName> listedIn(ElectLeadersRequestData request) {
    List<PartitionName> names = new ArrayList<>();
    for (TopicPartitions topic : request.topicPartitions()) {
      topic.partitions().forEach(index -> names.add(new PartitionName(topic.topic(), index)));
    }
    return names;
  }

  static ElectLeadersResponseData refuse(
      ElectLeadersRequestData request, short version, Errors error) {
    var response = new ElectLeadersResponseData().setErrorCode(version == 0 ? 0 : error.code());
    if (request.topicPartitions() != null) {
      for (TopicPartitions topic : request.topicPartitions()) {
        var results = topic.partitions().stream().map(index -> result(index, error)).toList();
        response
            .replicaElectionResults()
            .add(new ReplicaElectionResult().setTopic(topic.topic()).setPartitionResult(results));
      }
    }
    return response;
  }

  private static PartitionResult result(int index, Errors error) {
    return new PartitionResult()
        .setPartitionId(index)
        .setErrorCode(error.code())
        .setErrorMessage(null);
  }
}
