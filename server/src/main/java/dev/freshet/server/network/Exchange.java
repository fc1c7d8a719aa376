package dev.freshet.server.network;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.ApiTable;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Peer;
import dev.freshet.server.api.RefusedRequestException;
import dev.freshet.server.api.SlicedRecords;
import dev.freshet.server.meter.RequestMeters;
import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.sasl.SaslSession;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.jspecify.annotations.Nullable;

/**
 * One request from its frame to its answer. The connection's event loop owns it, except for what a
 * handler may set through {@link Call}, which reaches the loop through {@code onProgress}.
 */
final class Exchange implements Call {
  private final Peer peer;
  private final @Nullable SaslSession session;
  private final Executor loop;
  private final Consumer<Exchange> onProgress;
  private final CompletionStage<Void> connectionEnd;
  private final long startNanos;

  private short key;
  private short version;
  private int correlationId;
  private String clientId = "";
  private boolean flexibleAnswerHeader;
  private boolean bareToken;
  private long requestBytes;
  private Access access = Access.ALL;

  /** True while the handler is being called, when the connection looks at the outcome anyway. */
  private volatile boolean starting = true;

  private volatile boolean tookEffect;
  private volatile boolean dropped;
  private volatile int pauseMs;
  private volatile List<SlicedRecords> slices = List.of();
  private volatile @Nullable Runnable onAbandoned;
  private volatile boolean abandoned;
  private @Nullable CompletableFuture<? extends ApiMessage> outcome;
  private @Nullable Answer answer;
  private boolean settled;
  private Referrals.@Nullable Watch watch;

  Exchange(
      Peer peer,
      @Nullable SaslSession session,
      Executor loop,
      Consumer<Exchange> onProgress,
      CompletionStage<Void> connectionEnd,
      long startNanos) {
    this.connectionEnd = connectionEnd;
    this.startNanos = startNanos;
    this.peer = peer;
    this.session = session;
    this.loop = loop;
    this.onProgress = onProgress;
  }

  /** Must come before {@link #start}. */
  void showTo(Referrals.Watch watch) {
    this.watch = watch;
  }

  /** Decodes a frame and calls its handler. */
  @SuppressWarnings("FutureReturnValueIgnored") // The connection reads the outcome when told.
  void start(ByteBuffer frame, ApiTable apis) {
    var reader = new RequestReader(frame);
    if (session != null && session.awaitsBareToken()) {
      bareToken = true;
      outcome = session.authenticate(reader.readArray(reader.remaining()));
    } else {
      outcome = route(reader, apis);
    }
    starting = false;
    if (!outcome.isDone()) {
      outcome.whenComplete((message, failure) -> onProgress.accept(this));
    }
  }

  private CompletableFuture<? extends ApiMessage> route(RequestReader reader, ApiTable apis) {
    key = reader.readShort();
    String refusal = session == null ? null : session.whyNot(key);
    if (refusal != null) {
      throw new RefusedRequestException(refusal);
    }
    version = reader.readShort();
    correlationId = reader.readInt();
    Api<?> api = apis.find(key);
    if (api != null && api.serves(version)) {
      access = apis.accessOf(peer);
      return call(api, reader);
    }
    if (key == ApiTable.API_VERSIONS_KEY) {
      version = 0;
      return completedFuture(apis.unsupportedApiVersions());
    }
    throw new RefusedRequestException(
        api == null
            ? "API key " + key + " is not served"
            : "version " + version + " of " + api.name() + " is not served");
  }

  private <Q extends ApiMessage> CompletableFuture<? extends ApiMessage> call(
      Api<Q> api, RequestReader reader) {
    boolean flexible = version >= api.firstFlexibleVersion();
    // A client reads this answer before it knows what the broker can do, so its header never
    // changes.
    flexibleAnswerHeader = flexible && api.key() != ApiTable.API_VERSIONS_KEY;
    Q request = api.newRequest().get();
    try {
      short clientIdLength = reader.readShort();
      clientId = clientIdLength < 0 ? "" : reader.readString(clientIdLength);
      if (flexible) {
        reader.skipTaggedFields();
      }
      KeyCrowding.check(request.getClass(), version, reader.rest());
      request.read(reader, version);
    } catch (RefusedRequestException e) {
      throw e;
    } catch (RuntimeException e) {
      String fault = e instanceof BufferUnderflowException ? "it ends too soon" : e.getMessage();
      throw new RefusedRequestException(
          "a " + api.name() + " request of version " + version + " is malformed: " + fault);
    }
    requestBytes = reader.heapBytes();
    var answered = api.handler().handle(this, request);
    if (watch != null) {
      watch.saw(clientId, request, answered, loop);
    }
    return answered;
  }

  /** Whether the next request may start, and this one's frame be released. */
  boolean hasTakenEffect() {
    return tookEffect || requireNonNull(outcome).isDone();
  }

  /** Whether the outcome is there and {@link #settle} has not been called. */
  boolean isReadyToSettle() {
    return !settled && requireNonNull(outcome).isDone();
  }

  /** Measures the answer; throws a {@code CompletionException} if the handler failed. */
  void settle() {
    settled = true;
    ApiMessage message = requireNonNull(outcome).join();
    if (bareToken) {
      // That form has no place for an error; the client sees the connection close.
      var token = (SaslAuthenticateResponseData) message;
      answer = token.errorCode() == 0 ? new Answer.BareToken(token) : null;
    } else if (!dropped) {
      answer = Answer.of(correlationId, flexibleAnswerHeader, message, version);
    }
  }

  /** Once settled. An answer that is not sent counts too. */
  void report(RequestMeters meters, long nowNanos) {
    if (!bareToken) {
      CompletableFuture<? extends ApiMessage> done = requireNonNull(outcome);
      meters.answered(
          key, nowNanos - startNanos, done.isCompletedExceptionally() ? null : done.join());
    }
  }

  boolean isSettled() {
    return settled;
  }

  /** Null until it is settled, and for good if nothing is to be sent. */
  @Nullable Answer answer() {
    return answer;
  }

  /** The memory that the request and its answer take; see {@link MemoryBudget#heapWeight}. */
  long heldBytes(long heapWeight) {
    return heapWeight * requestBytes + (answer == null ? 0 : answer.sizeBytes() - fileBytes());
  }

  /** The part of a settled answer that is sent from files. */
  long fileBytes() {
    long total = 0;
    if (answer != null) {
      for (SlicedRecords records : slices) {
        total += records.sizeInBytes();
      }
    }
    return total;
  }

  /** Once settled: closes whatever files the answer has not passed on. */
  void release() {
    for (SlicedRecords records : slices) {
      records.close();
    }
  }

  /** The connection is gone. */
  void abandon() {
    abandoned = true;
    Runnable action = onAbandoned;
    onAbandoned = null;
    if (action != null && !settled) {
      action.run();
    }
  }

  @Override
  public short version() {
    return version;
  }

  @Override
  public String clientId() {
    return clientId;
  }

  @Override
  public Peer peer() {
    return peer;
  }

  @Override
  public Access access() {
    return access;
  }

  @Override
  public @Nullable SaslSession sasl() {
    return session;
  }

  @Override
  public Executor loop() {
    return loop;
  }

  @Override
  public CompletionStage<Void> connectionEnd() {
    return connectionEnd;
  }

  @Override
  public void tookEffect() {
    tookEffect = true;
    if (!starting) {
      onProgress.accept(this);
    }
  }

  @Override
  public void holds(long sizeBytes) {
    if (starting) {
      requestBytes += sizeBytes;
    }
  }

  @Override
  public void pauseRequests(int durationMs) {
    pauseMs = durationMs;
  }

  /** The pause that the handler has asked for since the last call, or zero. */
  int takePauseMs() {
    int durationMs = pauseMs;
    if (durationMs > 0) {
      pauseMs = 0;
    }
    return durationMs;
  }

  @Override
  public void dropAnswer() {
    dropped = true;
  }

  @Override
  public void sendsFromFiles(List<SlicedRecords> records) {
    slices = records;
  }

  @Override
  public void onAbandoned(Runnable action) {
    onAbandoned = action;
    if (abandoned) {
      loop.execute(this::abandon);
    }
  }
}
