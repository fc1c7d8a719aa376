package dev.freshet.server.controls;

import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.api.sharefetch.Desk;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.share.Holder;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.ShareFetchRequestData;
import org.apache.kafka.common.message.ShareFetchRequestData.FetchPartition;
import org.apache.kafka.common.message.ShareFetchRequestData.FetchTopic;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

/**
 * What faults need beyond the usual for ShareFetch. A request does not list all the partitions of
 * its session, so they are added to one that may meet a fault. And one that was waiting when a
 * fault came must not acquire the records that a test produces next.
 */
final class FaultyShareFetch implements Handler<ShareFetchRequestData> {
  private final FaultyHandler<ShareFetchRequestData> handler;
  private final Host host;
  private final Faults faults;

  FaultyShareFetch(FaultyHandler<ShareFetchRequestData> handler, Host host, Faults faults) {
    this.handler = handler;
    this.host = host;
    this.faults = faults;
  }

  @Override
  public CompletableFuture<? extends ApiMessage> handle(Call call, ShareFetchRequestData request) {
    long lastId = faults.lastId();
    List<ActiveFault> ahead = handler.inTheWayOf(call);
    if (!ahead.isEmpty() && request.shareSessionEpoch() > 0) {
      listSession(call, request);
    }
    // The client retries on this error, and its next request meets the fault.
    var watchful =
        new FaultyCall(
            call,
            (topic, partition) ->
                handler.inTheWayOf(call).stream()
                        .filter(each -> each.id() > lastId && !ahead.contains(each))
                        .anyMatch(
                            each -> FaultyHandler.scopeOf(each.fault()).test(topic, partition))
                    ? Errors.OFFSET_NOT_AVAILABLE
                    : Errors.NONE);
    return handler.through(ahead, watchful, request);
  }

  private void listSession(Call call, ShareFetchRequestData request) {
    Desk desk = host.node().shareDesk().get();
    if (desk == null || request.groupId() == null || request.memberId() == null) {
      return;
    }
    var holder = new Holder(call.peer().principal(), request.groupId(), request.memberId());
    for (PartitionId id : desk.sessions().partitionsOf(holder)) {
      FetchTopic topic = request.topics().find(id.topicId());
      if (topic == null) {
        topic = new FetchTopic().setTopicId(id.topicId());
        request.topics().add(topic);
      }
      if (topic.partitions().find(id.index()) == null) {
        topic.partitions().add(new FetchPartition().setPartitionIndex(id.index()));
      }
    }
  }
}
