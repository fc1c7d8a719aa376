package dev.freshet.server.api.quorum;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Guard;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.quorum.Quorum;
import dev.freshet.server.quorum.Verdict;
import dev.freshet.server.security.acl.Operation;
import java.util.List;
import org.apache.kafka.common.message.AddRaftVoterRequestData;
import org.apache.kafka.common.message.DescribeQuorumRequestData;
import org.apache.kafka.common.message.RemoveRaftVoterRequestData;
import org.apache.kafka.common.message.UnregisterControllerRequestData;
import org.jspecify.annotations.Nullable;

/** This package's rows of the table. Their handlers are loaded only when they are first called. */
public final class QuorumApis {
  private QuorumApis() {}

  /**
   * The rows for one broker.
   *
   * @param quorum null on a single node
   */
  public static List<Api<?>> of(Controller controller, @Nullable Quorum quorum) {
    return List.of(
        new Api<DescribeQuorumRequestData>(
            "DescribeQuorum",
            55,
            0,
            2,
            0,
            () -> new DescribeQuorumRequestData(),
            (call, request) ->
                new QuorumDescription(controller, quorum).answer(request, call.version()),
            () ->
                Guard.onCluster(
                    Operation.DESCRIBE,
                    (request, version, error) ->
                        QuorumDescription.refusal(error, error.message()))),
        new Api<AddRaftVoterRequestData>(
            "AddRaftVoter",
            80,
            0,
            1,
            0,
            () -> new AddRaftVoterRequestData(),
            (call, request) -> new VoterChanges(controller, quorum).add(request),
            () ->
                Guard.onCluster(
                    Operation.ALTER,
                    (request, version, error) ->
                        VoterChanges.added(new Verdict(error, error.message())))),
        new Api<RemoveRaftVoterRequestData>(
            "RemoveRaftVoter",
            81,
            0,
            0,
            0,
            () -> new RemoveRaftVoterRequestData(),
            (call, request) -> new VoterChanges(controller, quorum).remove(request),
            () ->
                Guard.onCluster(
                    Operation.ALTER,
                    (request, version, error) ->
                        VoterChanges.removed(new Verdict(error, error.message())))),
        new Api<UnregisterControllerRequestData>(
            "UnregisterController",
            94,
            0,
            0,
            0,
            () -> new UnregisterControllerRequestData(),
            (call, request) ->
                new ControllerRemoval(controller, quorum).unregister(request.controllerId()),
            () ->
                Guard.onCluster(
                    Operation.ALTER,
                    (request, version, error) -> ControllerRemoval.answer(error, null))));
  }
}
