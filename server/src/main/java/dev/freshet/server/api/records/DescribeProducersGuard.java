package dev.freshet.server.api.records;

import static dev.freshet.server.security.acl.Operation.READ;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.ItemGuard;
import java.util.List;
import org.apache.kafka.common.message.DescribeProducersRequestData;
import org.apache.kafka.common.message.DescribeProducersRequestData.TopicRequest;
import org.apache.kafka.common.message.DescribeProducersResponseData;
import org.apache.kafka.common.message.DescribeProducersResponseData.PartitionResponse;
import org.apache.kafka.common.message.DescribeProducersResponseData.TopicResponse;
import org.apache.kafka.common.protocol.Errors;

/** DescribeProducers needs Read on each topic. */
final class DescribeProducersGuard
    extends ItemGuard<DescribeProducersRequestData, DescribeProducersResponseData, TopicRequest> {
  DescribeProducersGuard() {
    super(DescribeProducersRequestData::topics, DescribeProducersResponseData::new);
  }

  @Override
  protected Errors check(Caller caller, TopicRequest topic) {
    return caller.checkTopic(READ, topic.name());
  }

  @Override
  protected void addRefusals(
      DescribeProducersResponseData answer, List<Denied<TopicRequest>> denied) {
    answer.setTopics(joined(answer.topics(), resultsOf(denied, DescribeProducersGuard::refused)));
  }

  private static TopicResponse refused(TopicRequest topic, Errors error) {
    var result = new TopicResponse().setName(topic.name());
    for (int index : topic.partitionIndexes()) {
      result
          .partitions()
          .add(new PartitionResponse().setPartitionIndex(index).setErrorCode(error.code()));
    }
    return result;
  }
}
