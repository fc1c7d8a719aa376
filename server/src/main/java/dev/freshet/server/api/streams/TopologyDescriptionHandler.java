package dev.freshet.server.api.streams;

import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.StreamsGroupTopologyDescriptionUpdateRequestData;
import org.apache.kafka.common.message.StreamsGroupTopologyDescriptionUpdateResponseData;
import org.apache.kafka.common.protocol.Errors;

/**
 * StreamsGroupTopologyDescriptionUpdate. Kafka stores descriptions only through a plug-in, and
 * without one answers as this does. No client sends it unless a heartbeat's answer asks for it.
 */
final class TopologyDescriptionHandler
    implements Handler<StreamsGroupTopologyDescriptionUpdateRequestData> {
  @Override
  public CompletableFuture<StreamsGroupTopologyDescriptionUpdateResponseData> handle(
      Call call, StreamsGroupTopologyDescriptionUpdateRequestData request) {
    return CompletableFuture.completedFuture(
        new StreamsGroupTopologyDescriptionUpdateResponseData()
            .setErrorCode(Errors.UNSUPPORTED_VERSION.code())
            .setErrorMessage("This broker stores no topology descriptions."));
  }
}
