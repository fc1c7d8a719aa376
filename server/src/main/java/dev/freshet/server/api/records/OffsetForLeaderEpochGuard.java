package dev.freshet.server.api.records;

import static dev.freshet.server.security.acl.Operation.CLUSTER_ACTION;
import static dev.freshet.server.security.acl.Operation.DESCRIBE;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.ItemGuard;
import dev.freshet.server.runtime.KeyedLists;
import java.util.List;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.EpochEndOffset;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.OffsetForLeaderTopicResult;
import org.apache.kafka.common.protocol.Errors;

/** OffsetForLeaderEpoch needs ClusterAction, or Describe on each topic. */
final class OffsetForLeaderEpochGuard
    extends ItemGuard<
        OffsetForLeaderEpochRequestData, OffsetForLeaderEpochResponseData, OffsetForLeaderTopic> {
  OffsetForLeaderEpochGuard() {
    super(OffsetForLeaderEpochRequestData::topics, OffsetForLeaderEpochResponseData::new);
  }

  @Override
  protected Errors check(Caller caller, OffsetForLeaderTopic topic) {
    return caller.mayOnCluster(CLUSTER_ACTION)
        ? Errors.NONE
        : caller.checkTopic(DESCRIBE, topic.topic());
  }

  @Override
  protected void addRefusals(
      OffsetForLeaderEpochResponseData answer, List<Denied<OffsetForLeaderTopic>> denied) {
    KeyedLists.append(
        answer.topics(),
        resultsOf(denied, OffsetForLeaderEpochGuard::refused),
        OffsetForLeaderTopicResult::topic,
        OffsetForLeaderTopicResult::setTopic);
  }

  private static OffsetForLeaderTopicResult refused(OffsetForLeaderTopic topic, Errors error) {
    var result = new OffsetForLeaderTopicResult().setTopic(topic.topic());
    for (var asked : topic.partitions()) {
      result
          .partitions()
          .add(new EpochEndOffset().setPartition(asked.partition()).setErrorCode(error.code()));
    }
    return result;
  }
}
