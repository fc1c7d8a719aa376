package dev.freshet.server.replication;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ReplicationSettings;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.SerialExecutor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.FetchableTopicResponse;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Copies the partitions that one other broker leads, in rounds: fetch them all, store what came,
 * and fetch again, which tells the leader that it is stored. A serial executor owns the state.
 */
final class Fetcher {
  private static final int FETCH_VERSION = 18;
  private static final long FIRST_RETRY_MS = 20;
  private static final long MAX_RETRY_MS = 500;

  private enum Phase {
    IDLE,
    FETCHING,
    STORING
  }

  private final int leaderId;
  private final FollowerTools tools;
  private final BrokerConfig config;
  private final Executor executor;
  private final FollowerSession session = new FollowerSession();

  /** Those that last got records come last, so that each has its turn. */
  private final Map<Place, Copy> copies = new LinkedHashMap<>();

  private Phase phase = Phase.IDLE;
  private Clock.@Nullable Timer resumption;
  private boolean hurried;
  private long round;
  private long retryMs;
  private volatile boolean closed;

  Fetcher(int leaderId, FollowerTools tools) {
    this.leaderId = leaderId;
    this.tools = tools;
    config = tools.config();
    executor = new SerialExecutor(tools.pool());
  }

  void add(Partition partition) {
    executor.execute(
        () -> {
          var copy = new Copy(partition, tools);
          if (!copy.isOver()) {
            boolean inVain =
                phase == Phase.FETCHING && copies.values().stream().allMatch(Copy::isOver);
            copies.put(copy.place, copy);
            hurry();
            if (inVain) {
              abandon();
            }
          }
        });
  }

  /** Gets a new partition into a fetch without waiting for the one that is parked. */
  @SuppressWarnings("FutureReturnValueIgnored") // If it is lost, the parked fetch takes its time.
  private void hurry() {
    if (hurried) {
      return;
    }
    hurried = true;
    if (phase == Phase.IDLE) {
      executor.execute(this::resume); // Behind the other partitions of the same change.
    } else if (phase == Phase.FETCHING) {
      // A leader answers a follower's waiting fetch when it gets an empty one.
      tools
          .peers()
          .send(
              leaderId,
              newRequest(0),
              FETCH_VERSION,
              new FetchResponseData(),
              config.get(ReplicationSettings.SOCKET_TIMEOUT_MS));
    }
  }

  /** The leader may have lost power and come back since, and then nothing ends the parked fetch. */
  private void abandon() {
    round++;
    phase = Phase.IDLE;
    session.lost();
    executor.execute(this::resume);
  }

  private void resume() {
    if (phase == Phase.IDLE) {
      fetch();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes lead to the next round.
  private void fetch() {
    phase = Phase.IDLE;
    hurried = false;
    if (resumption != null) {
      resumption.cancel();
      resumption = null;
    }
    copies.values().removeIf(Copy::isOver);
    if (closed || copies.isEmpty()) {
      session.lost();
      return;
    }
    boolean servesConsumers = config.get(ReplicationSettings.SELECTOR_CLASS).isPresent();
    long nowMs = tools.clock().monotonicMs();
    long waitMs = config.get(ReplicationSettings.FETCH_WAIT_MAX_MS);
    Map<Place, Wish> wishes = new LinkedHashMap<>();
    Map<Place, Copy> asking = new HashMap<>(copies);
    for (Copy copy : copies.values()) {
      Wish wish = copy.pausedForMs(nowMs) > 0 ? null : copy.wish(servesConsumers);
      if (wish == null) {
        waitMs = Math.min(waitMs, Math.max(1, copy.pausedForMs(nowMs)));
      } else {
        wishes.put(copy.place, wish);
      }
    }
    if (wishes.isEmpty()) {
      resumeIn(waitMs);
      return;
    }
    phase = Phase.FETCHING;
    long asked = round;
    FetchRequestData request =
        session.fill(newRequest(waitMs), wishes, config.get(ReplicationSettings.FETCH_MAX_BYTES));
    long timeoutMs = waitMs + config.get(ReplicationSettings.SOCKET_TIMEOUT_MS);
    tools
        .fetches()
        .send(leaderId, request, FETCH_VERSION, new FetchResponseData(), timeoutMs)
        .whenComplete(
            (response, failure) ->
                executor.execute(
                    () -> {
                      if (asked != round) {
                        return;
                      }
                      if (failure == null && response.errorCode() == Errors.NONE.code()) {
                        store(response, wishes, asking);
                      } else {
                        retry(
                            failure == null
                                ? Errors.forCode(response.errorCode()).name()
                                : String.valueOf(failure.getMessage()));
                      }
                    }));
  }

  private FetchRequestData newRequest(long waitMs) {
    var request =
        new FetchRequestData()
            .setMaxWaitMs((int) waitMs)
            .setMinBytes(config.get(ReplicationSettings.FETCH_MIN_BYTES))
            .setMaxBytes(config.get(ReplicationSettings.FETCH_RESPONSE_MAX_BYTES));
    request.replicaState().setReplicaId(config.nodeId()).setReplicaEpoch(tools.brokerEpoch());
    return request;
  }

  /** Partitions that sync do so side by side; the last of them takes this thread. */
  private void store(FetchResponseData response, Map<Place, Wish> wishes, Map<Place, Copy> asking) {
    phase = Phase.STORING;
    retryMs = 0;
    session.answered(response);
    List<Runnable> syncing = new ArrayList<>();
    for (FetchableTopicResponse topic : response.responses()) {
      for (PartitionData answer : topic.partitions()) {
        var place = new Place(topic.topicId(), answer.partitionIndex());
        Wish wish = wishes.get(place);
        Copy copy = asking.get(place);
        if (wish == null || copy == null || copy.isOver()) {
          continue;
        }
        if (answer.records().sizeInBytes() > 0 && copies.remove(place, copy)) {
          copies.put(place, copy);
        }
        if (copy.syncsFor(answer)) {
          syncing.add(() -> copy.accept(wish, answer));
        } else {
          copy.accept(wish, answer);
        }
      }
    }
    if (syncing.size() <= 1) {
      syncing.forEach(Runnable::run);
      executor.execute(this::fetch);
      return;
    }
    var left = new AtomicInteger(syncing.size());
    for (Runnable step : syncing) {
      tools
          .pool()
          .execute(
              () -> {
                step.run();
                if (left.decrementAndGet() == 0) {
                  executor.execute(this::fetch);
                }
              });
    }
  }

  private void retry(String reason) {
    phase = Phase.IDLE;
    hurried = false;
    session.lost();
    if (retryMs < MAX_RETRY_MS && 2 * retryMs >= MAX_RETRY_MS && !closed) {
      tools
          .faults()
          .warn("Cannot fetch from node " + leaderId + ", and will go on trying: " + reason);
    }
    retryMs = Math.min(MAX_RETRY_MS, Math.max(FIRST_RETRY_MS, 2 * retryMs));
    resumeIn(retryMs);
  }

  private void resumeIn(long delayMs) {
    resumption = tools.clock().schedule(delayMs, () -> executor.execute(this::resume));
  }

  /** No round begins after this. */
  void close() {
    closed = true;
  }
}
