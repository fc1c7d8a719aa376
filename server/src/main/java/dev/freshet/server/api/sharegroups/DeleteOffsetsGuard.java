package dev.freshet.server.api.sharegroups;

import static dev.freshet.server.security.acl.Operation.DELETE;
import static dev.freshet.server.security.acl.Operation.READ;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.ItemGuard;
import java.util.List;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsRequestData.DeleteShareGroupOffsetsRequestTopic;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsResponseData;
import org.apache.kafka.common.protocol.Errors;

/** DeleteShareGroupOffsets needs Delete on the group, and Read on each topic. */
final class DeleteOffsetsGuard
    extends ItemGuard<
        DeleteShareGroupOffsetsRequestData,
        DeleteShareGroupOffsetsResponseData,
        DeleteShareGroupOffsetsRequestTopic> {
  DeleteOffsetsGuard() {
    super(DeleteShareGroupOffsetsRequestData::topics, DeleteShareGroupOffsetsResponseData::new);
  }

  @Override
  public DeleteShareGroupOffsetsResponseData refuse(
      DeleteShareGroupOffsetsRequestData request, short version, Errors error) {
    return new DeleteShareGroupOffsetsResponseData()
        .setErrorCode(error.code())
        .setErrorMessage(error.message());
  }

  @Override
  protected Errors checkWhole(Caller caller, DeleteShareGroupOffsetsRequestData request) {
    return caller.checkGroup(DELETE, request.groupId());
  }

  @Override
  protected Errors check(Caller caller, DeleteShareGroupOffsetsRequestTopic topic) {
    return caller.checkTopic(READ, topic.topicName());
  }

  @Override
  protected boolean answersWithoutItems() {
    return true;
  }

  @Override
  protected void addRefusals(
      DeleteShareGroupOffsetsResponseData answer,
      List<Denied<DeleteShareGroupOffsetsRequestTopic>> denied) {
    if (answer.errorCode() == Errors.NONE.code()) {
      answer
          .responses()
          .addAll(
              resultsOf(
                  denied,
                  (topic, error) -> OffsetChangeHandlers.notDeleted(topic.topicName(), error)));
    }
  }
}
