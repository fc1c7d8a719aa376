package dev.freshet.server.api.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Endpoint;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.security.acl.ResourceType;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeClusterResponseData;
import org.apache.kafka.common.message.DescribeClusterResponseData.DescribeClusterBroker;
import org.apache.kafka.common.protocol.Errors;

/**
 * DescribeCluster. v1 names the kind of endpoint that the client believes it has reached; v2 can
 * ask for fenced brokers too.
 */
final class DescribeClusterHandler implements Handler<DescribeClusterRequestData> {
  private static final byte BROKER_ENDPOINT = 1;
  private static final byte CONTROLLER_ENDPOINT = 2;

  private final Controller controller;

  DescribeClusterHandler(Controller controller) {
    this.controller = controller;
  }

  Api<DescribeClusterRequestData> api() {
    return new Api<>(
        "DescribeCluster",
        60,
        0,
        2,
        0,
        () -> new DescribeClusterRequestData(),
        this,
        () -> DescribeClusterGuard.create());
  }

  @Override
  public CompletableFuture<DescribeClusterResponseData> handle(
      Call call, DescribeClusterRequestData request) {
    return completedFuture(
        switch (request.endpointType()) {
          case BROKER_ENDPOINT -> describe(call, request);
          case CONTROLLER_ENDPOINT ->
              refuse(
                  Errors.MISMATCHED_ENDPOINT_TYPE,
                  "This is a broker's endpoint, not a controller's. Use --bootstrap-server.");
          default ->
              refuse(
                  Errors.UNSUPPORTED_ENDPOINT_TYPE,
                  "There is no endpoint type " + request.endpointType() + ".");
        });
  }

  private DescribeClusterResponseData describe(Call call, DescribeClusterRequestData request) {
    MetadataImage image = controller.image();
    var response =
        new DescribeClusterResponseData()
            .setClusterId(image.clusterId())
            .setControllerId(new Roster(image, call.peer().listenerName()).controllerId());
    for (BrokerImage broker : image.brokers()) {
      Endpoint endpoint = broker.endpoints().get(call.peer().listenerName());
      if (endpoint != null && (broker.isLive() || request.includeFencedBrokers())) {
        var described =
            new DescribeClusterBroker().setBrokerId(broker.nodeId()).setIsFenced(!broker.isLive());
        described.setHost(endpoint.host()).setPort(endpoint.port()).setRack(broker.rack());
        response.brokers().add(described);
      }
    }
    if (request.includeClusterAuthorizedOperations()) {
      response.setClusterAuthorizedOperations(ResourceType.CLUSTER.operations());
    }
    return response;
  }

  private static DescribeClusterResponseData refuse(Errors error, String message) {
    return new DescribeClusterResponseData().setErrorCode(error.code()).setErrorMessage(message);
  }
}
