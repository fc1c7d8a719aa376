package dev.freshet.server.api.cluster;

import static dev.freshet.server.security.acl.ResourceType.CLUSTER;

import dev.freshet.server.api.Guard;
import dev.freshet.server.security.acl.ResourceType;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeClusterResponseData;

/** Anyone may describe the cluster, and so learn what Metadata tells anyway. */
final class DescribeClusterGuard {
  private DescribeClusterGuard() {}

  static Guard<DescribeClusterRequestData, DescribeClusterResponseData> create() {
    Guard<DescribeClusterRequestData, DescribeClusterResponseData> guard =
        Guard.open(
            (request, version, error) ->
                new DescribeClusterResponseData().setErrorCode(error.code()));
    return guard.censoring(
        (caller, answer) ->
            answer.setClusterAuthorizedOperations(
                caller.operationsOn(
                    CLUSTER, ResourceType.CLUSTER_NAME, answer.clusterAuthorizedOperations())));
  }
}
