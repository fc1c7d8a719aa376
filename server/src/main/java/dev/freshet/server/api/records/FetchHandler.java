package dev.freshet.server.api.records;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.api.Peer;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.Endpoint;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.runtime.Clock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.FetchableTopicResponse;
import org.apache.kafka.common.protocol.Errors;

/**
 * Fetch. Version 5 adds the log start offset; 6 knows KAFKA_STORAGE_ERROR; 7 has sessions; 9 checks
 * the leader epoch; 12 detects divergence; 13 names topics by id; 16 tells a fenced client the
 * current leader.
 */
final class FetchHandler implements Handler<FetchRequestData> {
  /** A generous guess at what waiting for one partition takes. */
  private static final int BYTES_PER_TARGET = 128;

  private final FetchSessions sessions;
  private final FetchReader reader;
  private final Supplier<MetadataImage> image;
  private final int maxBytes;
  private final Executor ioPool;
  private final Clock clock;

  FetchHandler(
      FetchSessions sessions,
      FetchReader reader,
      Supplier<MetadataImage> image,
      Executor ioPool,
      Clock clock) {
    this.sessions = sessions;
    this.reader = reader;
    this.image = image;
    maxBytes = image.get().brokerConfig().get(BrokerSettings.FETCH_MAX_BYTES);
    this.ioPool = ioPool;
    this.clock = clock;
  }

  Api<FetchRequestData> api() {
    return new Api<>(
        "Fetch", 1, 4, 18, 12, () -> new FetchRequestData(), this, () -> new FetchGuard());
  }

  @Override
  public CompletableFuture<FetchResponseData> handle(Call call, FetchRequestData request) {
    FetchTerms terms = FetchTerms.of(request, call.version(), maxBytes);
    FetchSessions.Plan plan = sessions.plan(request, terms.byTopicId());
    if (plan.error() != Errors.NONE) {
      return completedFuture(new FetchResponseData().setErrorCode(plan.error().code()));
    }
    call.holds((long) plan.targets().size() * BYTES_PER_TARGET); // A session's are not on the wire.
    return new PendingFetch(call, plan.targets(), terms, reader, ioPool, clock)
        .start()
        .thenApply(result -> answer(call, plan, result));
  }

  private FetchResponseData answer(Call call, FetchSessions.Plan plan, FetchResult result) {
    call.sendsFromFiles(result.slices);
    FetchSession session = plan.session();
    FetchResponseData response =
        new FetchResponseData().setSessionId(session == null ? 0 : session.id());
    FetchableTopicResponse topic = null;
    for (FetchResult.Item item : result.items) {
      FetchKey key = item.key();
      boolean news = session == null || session.noteSending(key, item.data());
      if (news || !plan.incremental()) {
        if (topic == null || !key.isOfTopic(topic.topic(), topic.topicId())) {
          topic = new FetchableTopicResponse().setTopic(key.topic()).setTopicId(key.topicId());
          response.responses().add(topic);
        }
        topic.partitions().add(item.data());
        addEndpoint(response, item.data().currentLeader().leaderId(), call.peer());
      }
    }
    return response;
  }

  private void addEndpoint(FetchResponseData response, int leaderId, Peer peer) {
    BrokerImage leader = leaderId < 0 ? null : image.get().broker(leaderId);
    Endpoint endpoint = leader == null ? null : leader.endpoints().get(peer.listenerName());
    if (leader != null && endpoint != null && response.nodeEndpoints().find(leaderId) == null) {
      FetchResponseData.NodeEndpoint node =
          new FetchResponseData.NodeEndpoint().setNodeId(leaderId).setRack(leader.rack());
      response.nodeEndpoints().add(node.setHost(endpoint.host()).setPort(endpoint.port()));
    }
  }
}
