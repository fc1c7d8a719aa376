package dev.freshet.compat.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.RawClient;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData.AcknowledgePartition;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData.AcknowledgeTopic;
import org.apache.kafka.common.message.ShareAcknowledgeResponseData;
import org.apache.kafka.common.message.ShareFetchRequestData;
import org.apache.kafka.common.message.ShareFetchRequestData.FetchPartition;
import org.apache.kafka.common.message.ShareFetchRequestData.FetchTopic;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.apache.kafka.common.message.ShareFetchResponseData.PartitionData;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

/** A member of a share group that sends each request by hand, about partition 0 of its topic. */
final class RawWorker implements AutoCloseable {
  static final int GAP = 0;
  static final int ACCEPT = 1;
  static final int RELEASE = 2;
  static final int REJECT = 3;
  static final int RENEW = 4;

  final RawClient client;
  private final ShareQueue queue;
  private final String id = Uuid.randomUuid().toString();
  int version = 2;
  int sessionEpoch;

  /** It has not joined, which only the first member must: that gives the group its state. */
  RawWorker(BrokerProcess broker, ShareQueue queue) {
    this.client = broker.connect();
    this.queue = queue;
  }

  /** Joins through this connection, and waits for an assignment. */
  RawWorker join() {
    var find = new FindCoordinatorRequestData().setCoordinatorKeys(List.of(queue.group()));
    var heartbeat = heartbeat(0).setSubscribedTopicNames(List.of(queue.topic().name()));
    Eventually.holds(
        () -> {
          client.call(find, 4);
          ShareGroupHeartbeatResponseData answer = client.call(heartbeat, 1);
          assertThat(Errors.forCode(answer.errorCode())).isEqualTo(Errors.NONE);
          heartbeat.setMemberEpoch(answer.memberEpoch());
          assertThat(answer.assignment()).isNotNull();
          assertThat(answer.assignment().topicPartitions()).isNotEmpty();
        });
    return this;
  }

  void leave() {
    ShareGroupHeartbeatResponseData answer = client.call(heartbeat(-1), 1);
    assertThat(Errors.forCode(answer.errorCode())).isEqualTo(Errors.NONE);
  }

  private ShareGroupHeartbeatRequestData heartbeat(int epoch) {
    return new ShareGroupHeartbeatRequestData()
        .setGroupId(queue.group())
        .setMemberId(id)
        .setMemberEpoch(epoch);
  }

  /** The session's next request, which names the partition only if it is the first. */
  ShareFetchRequestData fetchRequest() {
    var request =
        new ShareFetchRequestData()
            .setGroupId(queue.group())
            .setMemberId(id)
            .setShareSessionEpoch(sessionEpoch)
            .setMaxWaitMs(50)
            .setMinBytes(1)
            .setMaxRecords(500)
            .setBatchSize(500);
    return sessionEpoch++ == 0 ? naming(request, new FetchPartition()) : request;
  }

  ShareFetchRequestData fetchRequest(long first, long last, int type) {
    var batch = new ShareFetchRequestData.AcknowledgementBatch().setFirstOffset(first);
    batch.setLastOffset(last).setAcknowledgeTypes(List.of((byte) type));
    return naming(fetchRequest(), new FetchPartition().setAcknowledgementBatches(List.of(batch)));
  }

  private ShareFetchRequestData naming(ShareFetchRequestData request, FetchPartition partition) {
    var topic = new FetchTopic().setTopicId(queue.topic().id());
    topic.partitions().add(partition);
    request.topics().clear();
    request.topics().add(topic);
    return request;
  }

  ShareFetchResponseData call(ShareFetchRequestData request) {
    return client.call(request, version);
  }

  /** Fetches until records come. */
  PartitionData await(UnaryOperator<ShareFetchRequestData> change) {
    var found = new AtomicReference<PartitionData>();
    Eventually.holds(
        () -> {
          found.set(partitionIn(call(change.apply(fetchRequest()))));
          assertThat(found.get().acquiredRecords()).isNotEmpty();
        });
    return found.get();
  }

  /** Fetches until records come, and gives their ranges as first-last#deliveryCount. */
  List<String> acquire() {
    return rangesIn(await(request -> request));
  }

  List<String> acquireExactly(int count) {
    return rangesIn(await(request -> request.setMaxRecords(count).setShareAcquireMode((byte) 1)));
  }

  List<String> fetchOnce() {
    return rangesIn(partitionIn(call(fetchRequest())));
  }

  ShareAcknowledgeRequestData acknowledgeRequest(long first, long last, int... types) {
    var batch = new ShareAcknowledgeRequestData.AcknowledgementBatch().setFirstOffset(first);
    batch.setLastOffset(last);
    Arrays.stream(types).forEach(type -> batch.acknowledgeTypes().add((byte) type));
    var topic = new AcknowledgeTopic().setTopicId(queue.topic().id());
    topic.partitions().add(new AcknowledgePartition().setAcknowledgementBatches(List.of(batch)));
    var request = new ShareAcknowledgeRequestData().setGroupId(queue.group()).setMemberId(id);
    request.topics().add(topic);
    return request
        .setShareSessionEpoch(sessionEpoch++)
        .setIsRenewAck(Arrays.stream(types).anyMatch(type -> type == RENEW));
  }

  Errors acknowledge(long first, long last, int... types) {
    return acknowledge(acknowledgeRequest(first, last, types));
  }

  /** The error of the whole request, or else of its partition. */
  Errors acknowledge(ShareAcknowledgeRequestData request) {
    ShareAcknowledgeResponseData answer = client.call(request, version);
    return Errors.forCode(
        answer.errorCode() != 0
            ? answer.errorCode()
            : answer.responses().iterator().next().partitions().get(0).errorCode());
  }

  /** A blank one if the answer has no news. */
  static PartitionData partitionIn(ShareFetchResponseData answer) {
    assertThat(Errors.forCode(answer.errorCode())).isEqualTo(Errors.NONE);
    return answer.responses().isEmpty()
        ? new PartitionData()
        : answer.responses().iterator().next().partitions().get(0);
  }

  /** Ranges that follow each other with the same delivery count become one. */
  static List<String> rangesIn(PartitionData partition) {
    List<String> ranges = new ArrayList<>();
    long firstOffset = -1;
    ShareFetchResponseData.AcquiredRecords before = null;
    for (var range : partition.acquiredRecords()) {
      if (before != null
          && before.lastOffset() + 1 == range.firstOffset()
          && before.deliveryCount() == range.deliveryCount()) {
        ranges.remove(ranges.size() - 1);
      } else {
        firstOffset = range.firstOffset();
      }
      ranges.add(firstOffset + "-" + range.lastOffset() + "#" + range.deliveryCount());
      before = range;
    }
    return ranges;
  }

  @Override
  public void close() {
    client.close();
  }
}
