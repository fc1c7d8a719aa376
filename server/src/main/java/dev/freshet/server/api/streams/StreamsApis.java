package dev.freshet.server.api.streams;

import dev.freshet.server.api.Api;
import dev.freshet.server.group.StreamsGroupCoordinator;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.runtime.Clock;
import java.util.List;
import org.apache.kafka.common.message.StreamsGroupDescribeRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupTopologyDescriptionUpdateRequestData;

/**
 * The rows of the API table for streams groups. Handlers are made for each request, so they load on
 * first use.
 */
public final class StreamsApis {
  private StreamsApis() {}

  public static List<Api<?>> of(
      StreamsGroupCoordinator groups, Controller controller, Clock clock) {
    return List.of(
        new Api<StreamsGroupHeartbeatRequestData>(
            "StreamsGroupHeartbeat",
            88,
            0,
            1,
            0,
            () -> new StreamsGroupHeartbeatRequestData(),
            (call, request) ->
                new StreamsHeartbeatHandler(groups, new InternalTopics(controller, clock))
                    .handle(call, request),
            () -> StreamsGuards.heartbeat()),
        new Api<StreamsGroupDescribeRequestData>(
            "StreamsGroupDescribe",
            89,
            0,
            1,
            0,
            () -> new StreamsGroupDescribeRequestData(),
            (call, request) -> new StreamsDescribeHandler(groups).handle(call, request),
            () -> StreamsGuards.describe()),
        new Api<StreamsGroupTopologyDescriptionUpdateRequestData>(
            "StreamsGroupTopologyDescriptionUpdate",
            93,
            0,
            0,
            0,
            () -> new StreamsGroupTopologyDescriptionUpdateRequestData(),
            (call, request) -> new TopologyDescriptionHandler().handle(call, request),
            () -> StreamsGuards.descriptionUpdate()));
  }
}
