package dev.freshet.server.api.sharegroups;

import static dev.freshet.server.security.acl.Operation.READ;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.ItemGuard;
import dev.freshet.server.runtime.KeyedLists;
import java.util.List;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData.AlterShareGroupOffsetsRequestTopic;
import org.apache.kafka.common.message.AlterShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.AlterShareGroupOffsetsResponseData.AlterShareGroupOffsetsResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/** AlterShareGroupOffsets needs Read on the group and on each topic. */
final class AlterOffsetsGuard
    extends ItemGuard<
        AlterShareGroupOffsetsRequestData,
        AlterShareGroupOffsetsResponseData,
        AlterShareGroupOffsetsRequestTopic> {
  AlterOffsetsGuard() {
    super(AlterShareGroupOffsetsRequestData::topics, AlterShareGroupOffsetsResponseData::new);
  }

  @Override
  public AlterShareGroupOffsetsResponseData refuse(
      AlterShareGroupOffsetsRequestData request, short version, Errors error) {
    return new AlterShareGroupOffsetsResponseData()
        .setErrorCode(error.code())
        .setErrorMessage(error.message());
  }

  @Override
  protected Errors checkWhole(Caller caller, AlterShareGroupOffsetsRequestData request) {
    return caller.checkGroup(READ, request.groupId());
  }

  @Override
  protected Errors check(Caller caller, AlterShareGroupOffsetsRequestTopic topic) {
    return caller.checkTopic(READ, topic.topicName());
  }

  @Override
  protected void addRefusals(
      AlterShareGroupOffsetsResponseData answer,
      List<Denied<AlterShareGroupOffsetsRequestTopic>> denied) {
    if (answer.errorCode() == Errors.NONE.code()) {
      KeyedLists.append(
          answer.responses(),
          resultsOf(denied, (topic, error) -> OffsetChangeHandlers.altered(topic, index -> error)),
          AlterShareGroupOffsetsResponseTopic::topicName,
          AlterShareGroupOffsetsResponseTopic::setTopicName);
    }
  }
}
