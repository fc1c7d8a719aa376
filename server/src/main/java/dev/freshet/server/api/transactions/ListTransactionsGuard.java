package dev.freshet.server.api.transactions;

import static dev.freshet.server.security.acl.Operation.DESCRIBE;
import static dev.freshet.server.security.acl.ResourceType.TRANSACTIONAL_ID;

import dev.freshet.server.api.Guard;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.message.ListTransactionsResponseData;

/** ListTransactions shows the transactional ids that the caller may describe. */
final class ListTransactionsGuard {
  private ListTransactionsGuard() {}

  static Guard<ListTransactionsRequestData, ListTransactionsResponseData> create() {
    Guard<ListTransactionsRequestData, ListTransactionsResponseData> guard =
        Guard.open(
            (request, version, error) ->
                new ListTransactionsResponseData().setErrorCode(error.code()));
    return guard.censoring(
        (caller, answer) ->
            answer.setTransactionStates(
                answer.transactionStates().stream()
                    .filter(
                        state ->
                            caller
                                .access()
                                .may(DESCRIBE, TRANSACTIONAL_ID, state.transactionalId()))
                    .toList()));
  }
}
