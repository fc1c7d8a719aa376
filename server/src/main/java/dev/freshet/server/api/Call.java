package dev.freshet.server.api;

import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.sasl.SaslSession;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** One request's circumstances, and its handler's line to the connection. Any thread may use it. */
public interface Call {
  short version();

  /** The client id of the request header; empty if that was null. It is untrusted text. */
  String clientId();

  /** Who is at the other end of the connection. */
  Peer peer();

  /** What the peer may do. The API's {@link Guard} has asked already, so few handlers need to. */
  Access access();

  /** The connection's login, for use on its event loop; null on a listener without SASL. */
  @Nullable SaslSession sasl();

  /** The connection's event loop. */
  Executor loop();

  /**
   * Lets the connection's next request start although this one has no answer yet. Record batches in
   * the request alias the network buffer, and must not be touched afterwards.
   */
  void tookEffect();

  /**
   * While the handler is being called: counts memory that the request keeps beyond its own fields.
   */
  void holds(long sizeBytes);

  /** Before the answer is ready: the connection starts no further request for so long. */
  void pauseRequests(int durationMs);

  /** Keeps the answer from being sent, as a Produce with acks=0 asks. */
  void dropAnswer();

  /** Hands over the slices in the answer, which the connection closes if it never sends them. */
  void sendsFromFiles(List<SlicedRecords> records);

  /** Runs an action on the event loop if the connection closes before the answer is ready. */
  void onAbandoned(Runnable action);

  /** Completes when the connection has closed. All its requests give the same object. */
  CompletionStage<Void> connectionEnd();

  /**
   * The error that a test wants a partition to give, or NONE. Handlers ask if a session, and not
   * the request, says which partitions they serve.
   */
  default Errors faultAt(String topic, int partition) {
    return Errors.NONE;
  }
}
