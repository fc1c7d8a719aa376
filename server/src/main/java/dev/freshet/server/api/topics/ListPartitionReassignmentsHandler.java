package dev.freshet.server.api.topics;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.ListPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.ListPartitionReassignmentsResponseData;

/**
 * ListPartitionReassignments, which has one version. A single node has nowhere to move a partition,
 * so none is ever on its way. {@code kafka-topics --describe} and most consoles ask.
 */
final class ListPartitionReassignmentsHandler
    implements Handler<ListPartitionReassignmentsRequestData> {
  Api<ListPartitionReassignmentsRequestData> api() {
    return new Api<>(
        "ListPartitionReassignments",
        46,
        0,
        0,
        0,
        () -> new ListPartitionReassignmentsRequestData(),
        this,
        () -> ListPartitionReassignmentsGuard.create());
  }

  @Override
  public CompletableFuture<ListPartitionReassignmentsResponseData> handle(
      Call call, ListPartitionReassignmentsRequestData request) {
    return completedFuture(new ListPartitionReassignmentsResponseData().setErrorMessage(null));
  }
}
