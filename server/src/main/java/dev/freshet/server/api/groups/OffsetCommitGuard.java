package dev.freshet.server.api.groups;

import static dev.freshet.server.security.acl.Operation.READ;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.ItemGuard;
import java.util.List;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponsePartition;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/** OffsetCommit needs Read on the group and on each topic. */
final class OffsetCommitGuard
    extends ItemGuard<OffsetCommitRequestData, OffsetCommitResponseData, OffsetCommitRequestTopic> {
  OffsetCommitGuard() {
    super(OffsetCommitRequestData::topics, OffsetCommitResponseData::new);
  }

  @Override
  protected Errors checkWhole(Caller caller, OffsetCommitRequestData request) {
    return caller.checkGroup(READ, request.groupId());
  }

  @Override
  protected Errors check(Caller caller, OffsetCommitRequestTopic topic) {
    return caller.version() >= 10
        ? caller.checkTopic(READ, topic.topicId())
        : caller.checkTopic(READ, topic.name());
  }

  @Override
  protected void addRefusals(
      OffsetCommitResponseData answer, List<Denied<OffsetCommitRequestTopic>> denied) {
    answer.setTopics(joined(answer.topics(), resultsOf(denied, OffsetCommitGuard::refused)));
  }

  private static OffsetCommitResponseTopic refused(OffsetCommitRequestTopic topic, Errors error) {
    var result = new OffsetCommitResponseTopic().setName(topic.name()).setTopicId(topic.topicId());
    for (var asked : topic.partitions()) {
      result
          .partitions()
          .add(
              new OffsetCommitResponsePartition()
                  .setPartitionIndex(asked.partitionIndex())
                  .setErrorCode(error.code()));
    }
    return result;
  }
}
