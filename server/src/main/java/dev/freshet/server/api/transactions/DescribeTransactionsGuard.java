package dev.freshet.server.api.transactions;

import static dev.freshet.server.security.acl.Operation.DESCRIBE;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import dev.freshet.server.api.ItemGuard;
import dev.freshet.server.runtime.KeyedLists;
import java.util.List;
import org.apache.kafka.common.message.DescribeTransactionsRequestData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData.TopicData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData.TransactionState;
import org.apache.kafka.common.protocol.Errors;

/**
 * DescribeTransactions needs Describe on each id, and shows the topics that the caller may
 * describe.
 */
final class DescribeTransactionsGuard
    extends ItemGuard<DescribeTransactionsRequestData, DescribeTransactionsResponseData, String> {
  private DescribeTransactionsGuard() {
    super(DescribeTransactionsRequestData::transactionalIds, DescribeTransactionsResponseData::new);
  }

  static Guard<DescribeTransactionsRequestData, DescribeTransactionsResponseData> create() {
    return new DescribeTransactionsGuard().censoring(DescribeTransactionsGuard::censor);
  }

  private static void censor(Caller caller, DescribeTransactionsResponseData answer) {
    for (TransactionState state : answer.transactionStates()) {
      KeyedLists.retain(
          state.topics(),
          topic -> caller.sees(topic.topic()),
          TopicData::topic,
          TopicData::setTopic);
    }
  }

  @Override
  protected Errors check(Caller caller, String transactionalId) {
    return caller.checkTransaction(DESCRIBE, transactionalId);
  }

  @Override
  protected void addRefusals(DescribeTransactionsResponseData answer, List<Denied<String>> denied) {
    List<TransactionState> refused =
        resultsOf(
            denied,
            (id, error) ->
                new TransactionState().setTransactionalId(id).setErrorCode(error.code()));
    answer.setTransactionStates(joined(answer.transactionStates(), refused));
  }
}
