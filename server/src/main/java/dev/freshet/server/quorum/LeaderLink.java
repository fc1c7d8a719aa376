package dev.freshet.server.quorum;

import dev.freshet.server.config.Address;
import dev.freshet.server.config.ClusterConfig.Contact;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the leader and sends it requests. It keeps a long poll at every controller, which a new
 * leader answers the moment it is ready; so the old one need not fail a call, or even close its
 * connections, to be left behind. The loop owns its state.
 */
@SuppressWarnings("CollectionUndefinedEquality") // Futures are meant to be told apart by identity.
final class LeaderLink {
  private static final Logger LOG = LoggerFactory.getLogger(LeaderLink.class);
  private static final long RETRY_MS = 50;
  private static final long WATCH_RETRY_MS = 250;
  private static final long WATCH_TIMEOUT_MS = 2 * Voter.WATCH_MS;

  /**
   * How a request is sent.
   *
   * @param patienceMs for how long new attempts are made
   * @param timeoutMs of one attempt
   * @param repeatable whether it does no harm to have it take effect twice
   */
  record Terms(long patienceMs, long timeoutMs, boolean repeatable) {}

  private final Node node;
  private final Loop loop;
  private final Set<Address> watched = new HashSet<>();
  private final Set<CompletableFuture<In>> attempts = new HashSet<>();
  private final Set<CompletableFuture<In>> unanswered = ConcurrentHashMap.newKeySet();
  private volatile View leaderView = new View(Contact.UNKNOWN_ID, View.NO_TERM, List.of());
  private @Nullable Contact leader;
  private volatile long validUntilMs;
  private volatile boolean closed;

  LeaderLink(Node node) {
    this.node = node;
    loop = node.loop();
    validUntilMs = loop.nowMs();
  }

  void start() {
    loop.execute(
        () -> {
          node.config().contacts().forEach(this::startWatching);
          if (node.config().isController()) {
            startWatching(new Contact(node.self().nodeId(), node.self().controllerAddress()));
          }
        });
  }

  /** Whether a leader has spoken lately. From any thread. */
  boolean hasLeader() {
    return loop.nowMs() < validUntilMs;
  }

  /** As the latest leader named them. From any thread. */
  List<Member> voters() {
    return leaderView.voters();
  }

  private void startWatching(Contact controller) {
    if (watched.add(controller.address())) {
      watch(controller, new byte[0]);
    }
  }

  private void watch(Contact controller, byte[] seen) {
    if (closed) {
      return;
    }
    loop.when(
        node.caller().call(controller, Call.WATCH, seen, WATCH_TIMEOUT_MS).thenApply(View::read),
        view -> {
          learn(new Contact(view.nodeId(), controller.address()), view);
          watch(controller, view.toBytes());
        },
        failure -> {
          if (isWorthWatching(controller)) {
            loop.after(WATCH_RETRY_MS, () -> watch(controller, new byte[0]));
          } else {
            watched.remove(controller.address());
          }
        });
  }

  private boolean isWorthWatching(Contact controller) {
    return node.config().contacts().contains(controller)
        || controller.address().equals(node.self().address())
        || voters().stream().anyMatch(voter -> controller.address().equals(voter.address()));
  }

  private void learn(Contact controller, View view) {
    for (Member voter : view.voters()) {
      startWatching(RaftSender.contactOf(voter, node.config().contacts()));
    }
    if (!view.leads() || view.term() < leaderView.term()) {
      return;
    }
    boolean isNew = view.term() > leaderView.term();
    leaderView = view;
    leader = controller;
    validUntilMs = loop.nowMs() + WATCH_TIMEOUT_MS;
    if (isNew) {
      LOG.info("Node {} leads the metadata quorum, in term {}", view.nodeId(), view.term());
      var deposed = new IOException("the quorum has a new leader");
      attempts.forEach(attempt -> attempt.completeExceptionally(deposed));
    }
  }

  /** From any thread. The result completes on the loop. */
  CompletableFuture<In> send(Call call, Out body, Terms terms) {
    var request = new Request(call, body.toBytes(), terms);
    unanswered.add(request.result);
    if (closed) {
      close();
    }
    loop.execute(request::attempt);
    return request.result;
  }

  void close() {
    closed = true;
    var stopping = new IOException("this node is stopping");
    unanswered.forEach(result -> result.completeExceptionally(stopping));
    unanswered.clear();
  }

  private final class Request {
    private final CompletableFuture<In> result = new CompletableFuture<>();
    private final Call call;
    private final byte[] body;
    private final Terms terms;
    private final long lastAttemptMs;
    private boolean mayHaveTakenEffect;

    Request(Call call, byte[] body, Terms terms) {
      this.call = call;
      this.body = body;
      this.terms = terms;
      lastAttemptMs = loop.nowMs() + terms.patienceMs();
    }

    void attempt() {
      if (leader == null || closed) {
        failed(new Declined("the quorum has no leader"));
        return;
      }
      byte[] message = new Out().flag(mayHaveTakenEffect).raw(body).toBytes();
      CompletableFuture<In> attempt = node.caller().call(leader, call, message, terms.timeoutMs());
      attempts.add(attempt);
      loop.when(
          attempt,
          reply -> {
            attempts.remove(attempt);
            unanswered.remove(result);
            result.complete(reply);
          },
          failure -> {
            attempts.remove(attempt);
            failed(failure);
          });
    }

    private void failed(Throwable failure) {
      mayHaveTakenEffect |= !(failure instanceof Declined);
      if (!closed && loop.nowMs() < lastAttemptMs && (terms.repeatable() || !mayHaveTakenEffect)) {
        loop.after(RETRY_MS, this::attempt);
      } else {
        unanswered.remove(result);
        result.completeExceptionally(new IOException(failure.getMessage(), failure));
      }
    }
  }
}
