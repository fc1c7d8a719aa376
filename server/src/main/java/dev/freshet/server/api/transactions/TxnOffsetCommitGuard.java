package dev.freshet.server.api.transactions;

import static dev.freshet.server.security.acl.Operation.READ;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.ItemGuard;
import java.util.List;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestTopic;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData.TxnOffsetCommitResponsePartition;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData.TxnOffsetCommitResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/** TxnOffsetCommit needs Write on the transactional id, and Read on the group and on each topic. */
final class TxnOffsetCommitGuard
    extends ItemGuard<
        TxnOffsetCommitRequestData, TxnOffsetCommitResponseData, TxnOffsetCommitRequestTopic> {
  TxnOffsetCommitGuard() {
    super(TxnOffsetCommitRequestData::topics, TxnOffsetCommitResponseData::new);
  }

  @Override
  protected Errors checkWhole(Caller caller, TxnOffsetCommitRequestData request) {
    return ProducerGuards.checkOffsets(caller, request.transactionalId(), request.groupId());
  }

  @Override
  protected Errors check(Caller caller, TxnOffsetCommitRequestTopic topic) {
    return caller.version() >= 6
        ? caller.checkTopic(READ, topic.topicId())
        : caller.checkTopic(READ, topic.name());
  }

  @Override
  protected void addRefusals(
      TxnOffsetCommitResponseData answer, List<Denied<TxnOffsetCommitRequestTopic>> denied) {
    answer.setTopics(joined(answer.topics(), resultsOf(denied, TxnOffsetCommitGuard::refused)));
  }

  private static TxnOffsetCommitResponseTopic refused(
      TxnOffsetCommitRequestTopic topic, Errors error) {
    var result =
        new TxnOffsetCommitResponseTopic().setName(topic.name()).setTopicId(topic.topicId());
    for (var asked : topic.partitions()) {
      result
          .partitions()
          .add(
              new TxnOffsetCommitResponsePartition()
                  .setPartitionIndex(asked.partitionIndex())
                  .setErrorCode(error.code()));
    }
    return result;
  }
}
