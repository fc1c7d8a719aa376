package dev.freshet.server.api.topics;

import static dev.freshet.server.security.acl.Operation.ALTER;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.ItemGuard;
import java.util.List;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsTopic;
import org.apache.kafka.common.message.CreatePartitionsResponseData;
import org.apache.kafka.common.message.CreatePartitionsResponseData.CreatePartitionsTopicResult;
import org.apache.kafka.common.protocol.Errors;

/** CreatePartitions needs Alter on each topic. */
final class CreatePartitionsGuard
    extends ItemGuard<
        CreatePartitionsRequestData, CreatePartitionsResponseData, CreatePartitionsTopic> {
  CreatePartitionsGuard() {
    super(CreatePartitionsRequestData::topics, CreatePartitionsResponseData::new);
  }

  @Override
  protected Errors check(Caller caller, CreatePartitionsTopic topic) {
    return caller.checkTopic(ALTER, topic.name());
  }

  @Override
  protected void addRefusals(
      CreatePartitionsResponseData answer, List<Denied<CreatePartitionsTopic>> denied) {
    List<CreatePartitionsTopicResult> refused =
        resultsOf(
            denied,
            (topic, error) ->
                new CreatePartitionsTopicResult().setName(topic.name()).setErrorCode(error.code()));
    answer.setResults(joined(answer.results(), refused));
  }
}
