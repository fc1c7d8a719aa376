package dev.freshet.compat.transactions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartitions;
import org.apache.kafka.common.requests.OffsetFetchRequest;
import org.apache.kafka.common.requests.OffsetFetchResponse;

/** What a group has committed for partition 0 of a topic. */
record GroupOffsets(String group, Topic topic) {
  GroupOffsets(Topic topic) {
    this(Names.unique("group"), topic);
  }

  void commit(RawClient client, long offset) {
    var asked = new OffsetCommitRequestTopic().setName(topic.name());
    asked.partitions().add(new OffsetCommitRequestPartition().setCommittedOffset(offset));
    var request = new OffsetCommitRequestData().setGroupId(group).setTopics(List.of(asked));
    client.call(new FindCoordinatorRequestData().setKey(group), 3);
    Eventually.holds(
        () ->
            assertThat(
                    client
                        .<OffsetCommitResponseData>call(request, 9)
                        .topics()
                        .get(0)
                        .partitions()
                        .get(0)
                        .errorCode())
                .isZero());
  }

  OffsetFetchResponsePartitions fetch(RawClient client, int version, boolean requireStable) {
    var asked = new OffsetFetchRequestTopics().setName(topic.name()).setTopicId(topic.id());
    var ofGroup =
        new OffsetFetchRequestGroup()
            .setGroupId(group)
            .setTopics(List.of(asked.setPartitionIndexes(List.of(0))));
    var data =
        new OffsetFetchRequestData().setGroups(List.of(ofGroup)).setRequireStable(requireStable);
    var request = OffsetFetchRequest.Builder.forTopicIdsOrNames(data, false).build((short) version);
    OffsetFetchResponseData raw = client.call(request.data(), version);
    var answer = new OffsetFetchResponse(raw, (short) version).group(group);
    assertThat(answer.errorCode()).isZero();
    return answer.topics().get(0).partitions().get(0);
  }

  /** The offset, or -1, once no open transaction has one. */
  long stable(RawClient client) {
    Eventually.holds(() -> assertThat(fetch(client, 9, true).errorCode()).isZero());
    return fetch(client, 9, true).committedOffset();
  }
}
