package dev.freshet.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.Broker;
import dev.freshet.server.client.BrokerConnection;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ShareFetchRequestData;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.apache.kafka.common.message.ShareFetchResponseData.AcquiredRecords;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TaskIds;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

/** Speaks for members of share and streams groups. Unlike stock clients, they stay when it ends. */
final class GroupFixtureClient implements AutoCloseable {
  private final EventLoopGroup loops =
      new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  private final BrokerConnection connection;

  GroupFixtureClient(Broker broker) {
    connection = Client.answer(BrokerConnection.open(loops, broker.address(), "fixture"));
  }

  <A extends ApiMessage> A ask(ApiMessage request, int version, A answer) {
    return Client.answer(connection.send(request, version, answer));
  }

  ShareGroupHeartbeatResponseData beat(ShareGroupHeartbeatRequestData request) {
    var answer = ask(request, 1, new ShareGroupHeartbeatResponseData());
    assertThat(Errors.forCode(answer.errorCode())).as(answer.errorMessage()).isEqualTo(Errors.NONE);
    return answer;
  }

  StreamsGroupHeartbeatResponseData beat(StreamsGroupHeartbeatRequestData request) {
    var answer = ask(request, 1, new StreamsGroupHeartbeatResponseData());
    assertThat(Errors.forCode(answer.errorCode())).as(answer.errorMessage()).isEqualTo(Errors.NONE);
    return answer;
  }

  /** Opens a session of "worker", and waits for records of a topic's first partition. */
  List<AcquiredRecords> acquire(Uuid topicId) {
    var topic = new ShareFetchRequestData.FetchTopic().setTopicId(topicId);
    topic.partitions().add(new ShareFetchRequestData.FetchPartition());
    var request =
        new ShareFetchRequestData()
            .setGroupId("workers")
            .setMemberId("worker")
            .setMaxWaitMs(60_000)
            .setMinBytes(1)
            .setMaxRecords(100)
            .setBatchSize(100);
    request.topics().add(topic);
    var answer = ask(request, 1, new ShareFetchResponseData());
    return answer.responses().find(topicId).partitions().get(0).acquiredRecords();
  }

  /** A heartbeat of a thread of "counters" that runs some active tasks. */
  static StreamsGroupHeartbeatRequestData running(String memberId, int epoch, TaskIds... active) {
    return new StreamsGroupHeartbeatRequestData()
        .setGroupId("counters")
        .setMemberId(memberId)
        .setMemberEpoch(epoch)
        .setActiveTasks(List.of(active))
        .setStandbyTasks(List.of())
        .setWarmupTasks(List.of());
  }

  static TaskIds tasks(String subtopology, Integer... partitions) {
    return new TaskIds().setSubtopologyId(subtopology).setPartitions(List.of(partitions));
  }

  @Override
  public void close() {
    loops.shutdownGracefully(0, 0, TimeUnit.SECONDS).syncUninterruptibly();
  }
}
