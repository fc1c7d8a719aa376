package dev.freshet.server.api.records;

import static dev.freshet.server.security.acl.Operation.DELETE;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.ItemGuard;
import dev.freshet.server.runtime.KeyedLists;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.DeleteRecordsRequestData.DeleteRecordsTopic;
import org.apache.kafka.common.message.DeleteRecordsResponseData;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsPartitionResult;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsTopicResult;
import org.apache.kafka.common.protocol.Errors;

/** DeleteRecords needs Delete on each topic. */
final class DeleteRecordsGuard
    extends ItemGuard<DeleteRecordsRequestData, DeleteRecordsResponseData, DeleteRecordsTopic> {
  DeleteRecordsGuard() {
    super(DeleteRecordsRequestData::topics, DeleteRecordsResponseData::new);
  }

  @Override
  protected Errors check(Caller caller, DeleteRecordsTopic topic) {
    return caller.checkTopic(DELETE, topic.name());
  }

  @Override
  protected void addRefusals(
      DeleteRecordsResponseData answer, List<Denied<DeleteRecordsTopic>> denied) {
    KeyedLists.append(
        answer.topics(),
        resultsOf(denied, DeleteRecordsGuard::refused),
        DeleteRecordsTopicResult::name,
        DeleteRecordsTopicResult::setName);
  }

  private static DeleteRecordsTopicResult refused(DeleteRecordsTopic topic, Errors error) {
    List<DeleteRecordsPartitionResult> partitions = new ArrayList<>();
    for (var asked : topic.partitions()) {
      partitions.add(
          new DeleteRecordsPartitionResult()
              .setPartitionIndex(asked.partitionIndex())
              .setLowWatermark(-1)
              .setErrorCode(error.code()));
    }
    var result = new DeleteRecordsTopicResult().setName(topic.name());
    KeyedLists.fillNumbered(
        result.partitions(),
        partitions,
        DeleteRecordsPartitionResult::partitionIndex,
        DeleteRecordsPartitionResult::setPartitionIndex);
    return result;
  }
}
