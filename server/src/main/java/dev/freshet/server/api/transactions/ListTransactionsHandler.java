package dev.freshet.server.api.transactions;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.runtime.ClientPattern;
import dev.freshet.server.transaction.Found;
import dev.freshet.server.transaction.Phase;
import dev.freshet.server.transaction.Transaction;
import dev.freshet.server.transaction.TransactionCoordinator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.message.ListTransactionsResponseData;
import org.apache.kafka.common.message.ListTransactionsResponseData.TransactionState;
import org.apache.kafka.common.protocol.Errors;

/**
 * ListTransactions. Version 1 can filter by how long ago a transaction began, and 2 by a regular
 * expression for the id. The filtering runs on the pool, since a pattern can make it slow.
 */
final class ListTransactionsHandler implements Handler<ListTransactionsRequestData> {
  /** States that clients know, but in which no transaction is ever seen. */
  private static final Set<String> UNSEEN_STATES = Set.of("Dead", "PrepareEpochFence");

  private final TransactionCoordinator transactions;
  private final Environment environment;

  ListTransactionsHandler(TransactionCoordinator transactions, Environment environment) {
    this.transactions = transactions;
    this.environment = environment;
  }

  Api<ListTransactionsRequestData> api() {
    return new Api<>(
        "ListTransactions",
        66,
        0,
        2,
        0,
        () -> new ListTransactionsRequestData(),
        this,
        () -> ListTransactionsGuard.create());
  }

  @Override
  public CompletableFuture<ListTransactionsResponseData> handle(
      Call call, ListTransactionsRequestData request) {
    return transactions.list().thenApplyAsync(parts -> answer(request, parts), environment.pool());
  }

  private ListTransactionsResponseData answer(
      ListTransactionsRequestData request, List<Found> parts) {
    var response = new ListTransactionsResponseData();
    for (Found part : parts) {
      if (part.error() != Errors.NONE) {
        return response.setErrorCode(part.error().code());
      }
    }
    String pattern = request.transactionalIdPattern();
    Predicate<String> wantedId;
    try {
      wantedId = pattern == null || pattern.isEmpty() ? id -> true : ClientPattern.compile(pattern);
    } catch (IllegalArgumentException invalid) {
      return response.setErrorCode(Errors.INVALID_REGULAR_EXPRESSION.code());
    }
    Predicate<Transaction> wanted = filterOf(request);
    for (Found part : parts) {
      part.transactions()
          .forEach(
              (id, transaction) -> {
                if (wanted.test(transaction) && wantedId.test(id)) {
                  response.transactionStates().add(listing(id, transaction));
                }
              });
    }
    return response.setUnknownStateFilters(unknownAmong(request.stateFilters()));
  }

  private Predicate<Transaction> filterOf(ListTransactionsRequestData request) {
    Set<String> states = new HashSet<>(request.stateFilters());
    Set<Long> producerIds = new HashSet<>(request.producerIdFilters());
    long nowMs = environment.clock().wallMs();
    return transaction ->
        (states.isEmpty() || states.contains(transaction.phase().label()))
            && (producerIds.isEmpty() || producerIds.contains(transaction.producer().id()))
            && (request.durationFilter() < 0
                || nowMs - transaction.startedMs() > request.durationFilter());
  }

  private static List<String> unknownAmong(List<String> states) {
    Set<String> unknown = new LinkedHashSet<>(states);
    unknown.removeAll(UNSEEN_STATES);
    for (Phase phase : Phase.values()) {
      unknown.remove(phase.label());
    }
    return List.copyOf(unknown);
  }

  private static TransactionState listing(String id, Transaction transaction) {
    return new TransactionState()
        .setTransactionalId(id)
        .setProducerId(transaction.producer().id())
        .setTransactionState(transaction.phase().label());
  }
}
