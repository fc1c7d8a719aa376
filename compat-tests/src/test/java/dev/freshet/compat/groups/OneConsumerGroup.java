package dev.freshet.compat.groups;

import dev.freshet.compat.harness.Topic;
import java.util.List;
import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.DescribedGroup;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a new group, and a topic of four partitions for consumers to share. */
abstract class OneConsumerGroup extends OneGroup {
  Topic topic;

  @BeforeEach
  void createTopic() {
    topic = broker.createTopic(4);
  }

  RawConsumer consumer() {
    return new RawConsumer(group, topic);
  }

  /** Has a second member join one that has all four partitions, until each has two. */
  void share(RawConsumer first, RawConsumer second) {
    second.heartbeat();
    first.settleAt(2);
    second.settleAt(2);
  }

  DescribedGroup described() {
    return described(group);
  }

  static DescribedGroup described(RawGroup group) {
    var request =
        new ConsumerGroupDescribeRequestData()
            .setGroupIds(List.of(group.id))
            .setIncludeAuthorizedOperations(true);
    return group.<ConsumerGroupDescribeResponseData>call(request, 1).groups().get(0);
  }
}
