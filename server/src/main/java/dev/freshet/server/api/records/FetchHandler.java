package dev.freshet.server.api.records;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.api.Peer;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.meter.Traffic;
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
 * the leader epoch; 11 can send a consumer to a follower; 12 detects divergence; 13 names topics by
 * id; 15 has a follower's broker epoch; 16 tells a client the current leader; 18 lets a follower
 * wait for the high watermark.
 */
final class FetchHandler implements Handler<FetchRequestData> {
  /** A generous guess at what waiting for one partition takes. */
  private static final int BYTES_PER_TARGET = 128;

  private final FetchSessions sessions;
  private final FetchReader reader;
  private final Supplier<MetadataImage> image;
  private final FollowerFetches followers;
  private final int maxBytes;
  private final String interBrokerListener;
  private final Executor ioPool;
  private final Clock clock;

  FetchHandler(
      FetchSessions sessions,
      FetchReader reader,
      FollowerFetches followers,
      Supplier<MetadataImage> image,
      Executor ioPool,
      Clock clock) {
    this.sessions = sessions;
    this.reader = reader;
    this.followers = followers;
    this.image = image;
    interBrokerListener = image.get().brokerConfig().cluster().interBrokerListener();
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
    boolean interBroker = call.peer().listenerName().equals(interBrokerListener);
    FetchTerms terms = FetchTerms.of(request, call, maxBytes, interBroker, image);
    FetchSessions.Plan plan = sessions.plan(request, terms);
    if (plan.error() != Errors.NONE) {
      return completedFuture(new FetchResponseData().setErrorCode(plan.error().code()));
    }
    call.holds((long) plan.targets().size() * BYTES_PER_TARGET); // A session's are not on the wire.
    var fetch = new PendingFetch(call, plan.targets(), terms, reader, ioPool, clock);
    if (terms.fromFollower()) {
      followers.arriving(fetch, plan.targets().isEmpty(), terms);
    }
    return fetch.start().thenApply(result -> answer(call, plan, terms, result));
  }

  private FetchResponseData answer(
      Call call, FetchSessions.Plan plan, FetchTerms terms, FetchResult result) {
    call.sendsFromFiles(result.slices);
    FetchSession session = plan.session();
    FetchResponseData response =
        new FetchResponseData().setSessionId(session == null ? 0 : session.id());
    FetchableTopicResponse topic = null;
    for (FetchResult.Item item : result.items) {
      FetchKey key = item.key();
      Traffic traffic = item.partition() == null ? null : item.partition().traffic();
      if (traffic != null && !terms.fromFollower() && item.data().records().sizeInBytes() > 0) {
        traffic.fetched(item.data().records().sizeInBytes());
      }
      boolean news = session == null || session.noteSending(key, item.data(), terms.fromFollower());
      if (news || !plan.incremental()) {
        if (topic == null || !key.isOfTopic(topic.topic(), topic.topicId())) {
          topic = new FetchableTopicResponse().setTopic(key.topic()).setTopicId(key.topicId());
          response.responses().add(topic);
        }
        topic.partitions().add(item.data());
        if (terms.version() >= 16 && item.data().errorCode() != 0) {
          addLeader(response, item, call.peer());
        }
      }
    }
    return response;
  }

  private void addLeader(FetchResponseData response, FetchResult.Item item, Peer peer) {
    FetchKey key = item.key();
    LeaderHint hint =
        LeaderHint.after(
            item.data().errorCode(),
            image.get(),
            key.topic(),
            key.topicId(),
            key.partition(),
            peer);
    if (hint == null) {
      return;
    }
    item.data().currentLeader().setLeaderId(hint.leaderId()).setLeaderEpoch(hint.leaderEpoch());
    if (response.nodeEndpoints().find(hint.leaderId()) == null) {
      var node =
          new FetchResponseData.NodeEndpoint().setNodeId(hint.leaderId()).setRack(hint.rack());
      response
          .nodeEndpoints()
          .add(node.setHost(hint.endpoint().host()).setPort(hint.endpoint().port()));
    }
  }
}
