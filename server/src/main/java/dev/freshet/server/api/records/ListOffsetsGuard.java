package dev.freshet.server.api.records;

import static dev.freshet.server.security.acl.Operation.DESCRIBE;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.ItemGuard;
import java.util.List;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsTopicResponse;
import org.apache.kafka.common.protocol.Errors;

/** ListOffsets needs Describe on each topic. */
final class ListOffsetsGuard
    extends ItemGuard<ListOffsetsRequestData, ListOffsetsResponseData, ListOffsetsTopic> {
  ListOffsetsGuard() {
    super(ListOffsetsRequestData::topics, ListOffsetsResponseData::new);
  }

  @Override
  protected Errors check(Caller caller, ListOffsetsTopic topic) {
    return caller.checkTopic(DESCRIBE, topic.name());
  }

  @Override
  protected void addRefusals(
      ListOffsetsResponseData answer, List<Denied<ListOffsetsTopic>> denied) {
    answer.setTopics(joined(answer.topics(), resultsOf(denied, ListOffsetsGuard::refused)));
  }

  private static ListOffsetsTopicResponse refused(ListOffsetsTopic topic, Errors error) {
    var result = new ListOffsetsTopicResponse().setName(topic.name());
    for (var asked : topic.partitions()) {
      result
          .partitions()
          .add(
              new ListOffsetsPartitionResponse()
                  .setPartitionIndex(asked.partitionIndex())
                  .setErrorCode(error.code()));
    }
    return result;
  }
}
