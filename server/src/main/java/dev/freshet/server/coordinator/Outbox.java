package dev.freshet.server.coordinator;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Questions for other brokers. Each broker has one request under way, and the next carries all that
 * was asked meanwhile. Any thread may use it; the monitor guards the queues.
 */
public final class Outbox<Q, A> {
  /** Turns questions into one request. */
  @FunctionalInterface
  public interface Courier<Q, A> {
    /** The answers to the first few questions, at least one, in order. The rest are asked again. */
    CompletableFuture<List<A>> deliver(int nodeId, List<Q> questions, long timeoutMs);
  }

  static final int MAX_QUESTIONS = 256;

  /** Gives up on a frozen broker about when the controller does. A slow one gets longer next. */
  static final long FIRST_TIMEOUT_MS = 3_000;

  private static final long MAX_TIMEOUT_MS = 30_000;

  private record Letter<Q, A>(Q question, CompletableFuture<A> answer) {}

  private final Courier<Q, A> courier;
  private final A unanswered;
  private final Executor pool;
  private final Map<Integer, Route> routes = new HashMap<>();

  /**
   * Makes an outbox.
   *
   * @param unanswered stands for the answer of a broker that gave none, and may yet act
   */
  public Outbox(Courier<Q, A> courier, A unanswered, Executor pool) {
    this.courier = courier;
    this.unanswered = unanswered;
    this.pool = pool;
  }

  /** Never fails, and does not block. */
  public CompletableFuture<A> ask(int nodeId, Q question) {
    var letter = new Letter<Q, A>(question, new CompletableFuture<>());
    Route route;
    boolean wasIdle;
    synchronized (this) {
      route = routes.computeIfAbsent(nodeId, Route::new);
      wasIdle = route.letters.isEmpty();
      route.letters.add(letter);
    }
    if (wasIdle) {
      route.send();
    }
    return letter.answer();
  }

  private final class Route {
    /** Those under way come first, and stay until they are answered. */
    final Queue<Letter<Q, A>> letters = new ArrayDeque<>();

    private final int nodeId;
    private long timeoutMs = FIRST_TIMEOUT_MS;

    Route(int nodeId) {
      this.nodeId = nodeId;
    }

    void send() {
      List<Q> questions;
      long patienceMs;
      synchronized (Outbox.this) {
        questions = letters.stream().limit(MAX_QUESTIONS).map(Letter::question).toList();
        patienceMs = timeoutMs;
      }
      // What follows an answer may append to a log, which is no work for the connection's thread.
      var unused =
          courier
              .deliver(nodeId, questions, patienceMs)
              .whenCompleteAsync((answers, failure) -> settle(answers), pool);
    }

    /** After a failure the queued questions fail too: another broker may be the one to ask. */
    private void settle(@Nullable List<A> answers) {
      List<Letter<Q, A>> settled = new ArrayList<>();
      boolean more;
      synchronized (Outbox.this) {
        int count = answers == null ? letters.size() : answers.size();
        while (settled.size() < count) {
          settled.add(letters.remove());
        }
        timeoutMs = answers == null ? Math.min(2 * timeoutMs, MAX_TIMEOUT_MS) : FIRST_TIMEOUT_MS;
        more = !letters.isEmpty();
      }
      if (more) {
        send();
      }
      for (int i = 0; i < settled.size(); i++) {
        settled.get(i).answer().complete(answers == null ? unanswered : answers.get(i));
      }
    }
  }
}
