package dev.freshet.server.api.sharegroups;

import static dev.freshet.server.security.acl.Operation.CLUSTER_ACTION;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Guard;
import dev.freshet.server.group.EndOffsets;
import dev.freshet.server.group.ShareGroupCoordinator;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.sharestate.StateCalls;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.DeleteShareGroupStateRequestData;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.InitializeShareGroupStateRequestData;
import org.apache.kafka.common.message.ReadShareGroupStateRequestData;
import org.apache.kafka.common.message.ReadShareGroupStateSummaryRequestData;
import org.apache.kafka.common.message.ShareGroupDescribeRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.WriteShareGroupStateRequestData;
import org.apache.kafka.common.protocol.ApiMessage;

/** The rows of the API table for share groups and their state. They load nothing until used. */
public final class ShareGroupApis {
  /** What the handlers work with, each made when it is first asked for. */
  public interface Parts {
    ShareGroupCoordinator groups();

    /** This broker's own share coordinator. */
    StateCalls localStates();

    EndOffsets endOffsets();
  }

  private ShareGroupApis() {}

  public static List<Api<?>> of(Parts parts, Supplier<MetadataImage> image) {
    return List.of(
        new Api<>(
            "ShareGroupHeartbeat",
            76,
            1,
            1,
            0,
            () -> new ShareGroupHeartbeatRequestData(),
            (call, request) -> new MemberHandlers(parts.groups(), image).heartbeat(call, request),
            () -> ShareMemberGuards.heartbeat()),
        new Api<>(
            "ShareGroupDescribe",
            77,
            1,
            1,
            0,
            () -> new ShareGroupDescribeRequestData(),
            (call, request) -> new MemberHandlers(parts.groups(), image).describe(call, request),
            () -> ShareMemberGuards.describe()),
        new Api<>(
            "DescribeShareGroupOffsets",
            90,
            0,
            1,
            0,
            () -> new DescribeShareGroupOffsetsRequestData(),
            (call, request) ->
                new DescribeOffsetsHandler(parts.groups(), parts.endOffsets(), image)
                    .handle(call, request),
            () -> new DescribeOffsetsGuard()),
        new Api<>(
            "AlterShareGroupOffsets",
            91,
            0,
            0,
            0,
            () -> new AlterShareGroupOffsetsRequestData(),
            (call, request) -> new OffsetChangeHandlers(parts.groups(), image).alter(request),
            () -> new AlterOffsetsGuard()),
        new Api<>(
            "DeleteShareGroupOffsets",
            92,
            0,
            0,
            0,
            () -> new DeleteShareGroupOffsetsRequestData(),
            (call, request) -> new OffsetChangeHandlers(parts.groups(), image).delete(request),
            () -> new DeleteOffsetsGuard()),
        ofState(
            "InitializeShareGroupState",
            83,
            0,
            parts,
            () -> new InitializeShareGroupStateRequestData(),
            (handlers, request) -> handlers.initialize(request)),
        ofState(
            "ReadShareGroupState",
            84,
            0,
            parts,
            () -> new ReadShareGroupStateRequestData(),
            (handlers, request) -> handlers.read(request)),
        ofState(
            "WriteShareGroupState",
            85,
            1,
            parts,
            () -> new WriteShareGroupStateRequestData(),
            (handlers, request) -> handlers.write(request)),
        ofState(
            "DeleteShareGroupState",
            86,
            0,
            parts,
            () -> new DeleteShareGroupStateRequestData(),
            (handlers, request) -> handlers.delete(request)),
        ofState(
            "ReadShareGroupStateSummary",
            87,
            1,
            parts,
            () -> new ReadShareGroupStateSummaryRequestData(),
            (handlers, request) -> handlers.summarize(request)));
  }

  /** An API between brokers, whose handler also words its refusals. */
  private static <Q extends ApiMessage, A extends ApiMessage> Api<Q> ofState(
      String name,
      int key,
      int maxVersion,
      Parts parts,
      Supplier<Q> newRequest,
      BiFunction<StateHandlers, Q, CompletableFuture<A>> serve) {
    return new Api<>(
        name,
        key,
        0,
        maxVersion,
        0,
        newRequest,
        (call, request) -> {
          CompletableFuture<A> answer =
              serve.apply(new StateHandlers(parts.localStates()), request);
          call.tookEffect();
          return answer;
        },
        () ->
            Guard.<Q, A>onCluster(
                CLUSTER_ACTION,
                (request, version, error) ->
                    serve.apply(StateHandlers.refusing(error), request).join()));
  }
}
