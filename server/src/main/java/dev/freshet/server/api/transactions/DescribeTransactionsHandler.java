package dev.freshet.server.api.transactions;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.runtime.Futures;
import dev.freshet.server.runtime.KeyedLists;
import dev.freshet.server.transaction.Found;
import dev.freshet.server.transaction.Transaction;
import dev.freshet.server.transaction.TransactionCoordinator;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.DescribeTransactionsRequestData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData.TopicData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData.TransactionState;

/** DescribeTransactions: who holds each transactional id, and its current or latest transaction. */
final class DescribeTransactionsHandler implements Handler<DescribeTransactionsRequestData> {
  private final TransactionCoordinator transactions;

  DescribeTransactionsHandler(TransactionCoordinator transactions) {
    this.transactions = transactions;
  }

  Api<DescribeTransactionsRequestData> api() {
    return new Api<>(
        "DescribeTransactions",
        65,
        0,
        0,
        0,
        () -> new DescribeTransactionsRequestData(),
        this,
        () -> DescribeTransactionsGuard.create());
  }

  @Override
  public CompletableFuture<DescribeTransactionsResponseData> handle(
      Call call, DescribeTransactionsRequestData request) {
    // Answering repeats would let a small request ask for an answer of any size.
    List<CompletableFuture<TransactionState>> answers = new ArrayList<>();
    for (String id : new LinkedHashSet<>(request.transactionalIds())) {
      answers.add(transactions.describe(id).thenApply(found -> describe(id, found)));
    }
    call.tookEffect();
    return Futures.allOf(answers)
        .thenApply(new DescribeTransactionsResponseData()::setTransactionStates);
  }

  private static TransactionState describe(String id, Found found) {
    var answer = new TransactionState().setTransactionalId(id).setErrorCode(found.error().code());
    Transaction transaction = found.transactions().get(id);
    if (transaction == null) {
      return answer;
    }
    Map<String, TopicData> topics = new LinkedHashMap<>();
    for (PartitionRef partition : transaction.partitions()) {
      topics
          .computeIfAbsent(partition.topic(), name -> new TopicData().setTopic(name))
          .partitions()
          .add(partition.index());
    }
    KeyedLists.fill(
        answer.topics(), List.copyOf(topics.values()), TopicData::topic, TopicData::setTopic);
    return answer
        .setTransactionState(transaction.phase().label())
        .setTransactionTimeoutMs(transaction.timeoutMs())
        .setTransactionStartTimeMs(transaction.startedMs())
        .setProducerId(transaction.producer().id())
        .setProducerEpoch(transaction.producer().epoch());
  }
}
