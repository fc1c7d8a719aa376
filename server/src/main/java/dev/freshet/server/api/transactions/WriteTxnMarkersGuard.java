package dev.freshet.server.api.transactions;

import static dev.freshet.server.security.acl.Operation.ALTER;
import static dev.freshet.server.security.acl.Operation.CLUSTER_ACTION;

import dev.freshet.server.api.Guard;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData.WritableTxnMarker;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData.WritableTxnMarkerResult;
import org.apache.kafka.common.protocol.Errors;

/**
 * WriteTxnMarkers needs ClusterAction, as a coordinator has, or Alter on the cluster, as an
 * operator has.
 */
final class WriteTxnMarkersGuard {
  private WriteTxnMarkersGuard() {}

  static Guard<WriteTxnMarkersRequestData, WriteTxnMarkersResponseData> create() {
    return Guard.needing(
        (caller, request) ->
            caller.mayOnCluster(ALTER) ? Errors.NONE : caller.checkCluster(CLUSTER_ACTION),
        (request, version, error) ->
            new WriteTxnMarkersResponseData()
                .setMarkers(
                    request.markers().stream().map(marker -> refused(marker, error)).toList()));
  }

  private static WritableTxnMarkerResult refused(WritableTxnMarker marker, Errors error) {
    return WriteTxnMarkersHandler.result(marker, partition -> error);
  }
}
