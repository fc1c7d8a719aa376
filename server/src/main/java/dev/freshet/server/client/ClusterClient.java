package dev.freshet.server.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLException;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * A client's connections to the brokers of one cluster, and the means to find the right one. Its
 * calls block, so it is not for event loops. One thread owns it.
 */
public final class ClusterClient implements AutoCloseable {
  private static final long FIRST_PAUSE_MS = 10;
  private static final long LONGEST_PAUSE_MS = 500;

  private final Dialer dialer;
  private final String clientId;
  private final Duration timeout;
  private final Map<String, CompletableFuture<BrokerConnection>> connections = new HashMap<>();

  /** Where a request for any broker goes: to the first, until that one fails. */
  private final Deque<BrokerAddress> entrances;

  /**
   * Connects to nothing yet.
   *
   * @param timeout how long {@link #retrying} keeps trying; one answer is awaited half as long
   */
  public ClusterClient(
      Dialer dialer, List<BrokerAddress> bootstrap, String clientId, Duration timeout) {
    this.dialer = dialer;
    this.entrances = new ArrayDeque<>(bootstrap);
    this.clientId = clientId;
    this.timeout = timeout;
  }

  /** Requests that stand or fall together. Each try must look up its brokers anew. */
  public interface Attempt<T> {
    T run() throws RequestFailure;
  }

  /** Repeats an attempt for as long as it fails in a way that may pass, up to the timeout. */
  public <T> T retrying(Attempt<T> attempt) throws RequestFailure {
    long deadlineNanos = System.nanoTime() + timeout.toNanos();
    for (long pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      try {
        return attempt.run();
      } catch (RequestFailure e) {
        if (!e.isPassing() || System.nanoTime() - deadlineNanos > 0) {
          throw e;
        }
        LockSupport.parkNanos(MILLISECONDS.toNanos(pauseMs));
      }
    }
  }

  public Duration timeout() {
    return timeout;
  }

  /** How long a broker may take over a request that lets the client say so. */
  int brokerTimeoutMs() {
    return (int) Math.max(1, timeout.toMillis() / 3);
  }

  /** The layout of these topics, or of all if null. */
  public ClusterLayout layout(@Nullable Collection<String> topics, boolean createMissing)
      throws RequestFailure {
    var request =
        new MetadataRequestData()
            .setAllowAutoTopicCreation(createMissing)
            .setTopics(
                topics == null
                    ? null
                    : topics.stream()
                        .distinct()
                        .map(name -> new MetadataRequestTopic().setName(name))
                        .toList());
    var layout = new ClusterLayout(askAny(request, 12, new MetadataResponseData()));
    for (BrokerAddress broker : layout.brokers()) {
      if (!entrances.contains(broker)) {
        entrances.add(broker);
      }
    }
    return layout;
  }

  BrokerAddress coordinatorOf(String groupId) throws RequestFailure {
    var request = new FindCoordinatorRequestData().setCoordinatorKeys(List.of(groupId));
    var found = askAny(request, 4, new FindCoordinatorResponseData()).coordinators().get(0);
    RequestFailure.checkFor("Group " + groupId, found.errorCode());
    return new BrokerAddress(found.nodeId(), found.host(), found.port());
  }

  /** Asks a broker that has answered before, and turns to the next once that one fails. */
  <T extends ApiMessage> T askAny(ApiMessage request, int version, T response)
      throws RequestFailure {
    try {
      return ask(entrances.element(), request, version, response);
    } catch (RequestFailure e) {
      entrances.add(entrances.remove());
      throw e;
    }
  }

  /** Reads the answer into {@code response}, whose error codes are the caller's to check. */
  public <T extends ApiMessage> T ask(
      BrokerAddress broker, ApiMessage request, int version, T response) throws RequestFailure {
    return answerOf(broker, send(broker, request, version, response), Duration.ZERO);
  }

  /** Starts a request, so that several brokers can work at once. {@link #answerOf} must follow. */
  <T extends ApiMessage> CompletableFuture<T> send(
      BrokerAddress broker, ApiMessage request, int version, T response) {
    return connections
        .computeIfAbsent(
            broker.toString(), unused -> dialer.open(broker.host(), broker.port(), clientId))
        .thenCompose(connection -> connection.send(request, version, response));
  }

  /** Waits for an answer, and longer by {@code parked} if the broker may hold the request back. */
  <T> T answerOf(BrokerAddress broker, CompletableFuture<T> answer, Duration parked)
      throws RequestFailure {
    long waitMs = timeout.dividedBy(2).plus(parked).toMillis();
    try {
      return answer.orTimeout(waitMs, MILLISECONDS).join();
    } catch (CompletionException e) {
      disconnect(connections.remove(broker.toString()));
      throw failure(broker, Objects.requireNonNullElse(e.getCause(), e), waitMs);
    }
  }

  private static RequestFailure failure(BrokerAddress broker, Throwable cause, long waitMs) {
    // Another try would only add to the failed logins in the broker's log.
    if (cause.getCause() instanceof SSLException || cause instanceof SaslException) {
      return new RequestFailure(
          Errors.SASL_AUTHENTICATION_FAILED,
          "Cannot connect to " + broker + ": " + cause.getMessage());
    }
    String reason =
        cause instanceof TimeoutException
            ? "nothing came within " + waitMs + " ms"
            : Objects.requireNonNullElse(cause.getMessage(), "the connection closed");
    return new RequestFailure(Errors.NETWORK_EXCEPTION, "No answer from " + broker + ": " + reason);
  }

  private static void disconnect(@Nullable CompletableFuture<BrokerConnection> connection) {
    if (connection != null) {
      var unused = connection.thenAccept(BrokerConnection::close);
    }
  }

  @Override
  public void close() {
    connections.values().forEach(ClusterClient::disconnect);
    connections.clear();
  }
}
