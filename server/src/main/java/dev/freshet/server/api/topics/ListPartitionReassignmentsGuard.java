package dev.freshet.server.api.topics;

import static dev.freshet.server.security.acl.Operation.DESCRIBE;

import dev.freshet.server.api.Guard;
import org.apache.kafka.common.message.ListPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.ListPartitionReassignmentsResponseData;

/**
 * ListPartitionReassignments needs Describe on the cluster, and shows the topics that the caller
 * may describe.
 */
final class ListPartitionReassignmentsGuard {
  private ListPartitionReassignmentsGuard() {}

  static Guard<ListPartitionReassignmentsRequestData, ListPartitionReassignmentsResponseData>
      create() {
    Guard<ListPartitionReassignmentsRequestData, ListPartitionReassignmentsResponseData> guard =
        Guard.onCluster(
            DESCRIBE,
            (request, version, error) ->
                new ListPartitionReassignmentsResponseData()
                    .setErrorCode(error.code())
                    .setErrorMessage(null));
    return guard.censoring(
        (caller, answer) ->
            answer.setTopics(
                answer.topics().stream().filter(topic -> caller.sees(topic.name())).toList()));
  }
}
