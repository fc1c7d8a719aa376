package dev.freshet.server.metadata.cluster;

import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.MetadataLog;
import dev.freshet.server.metadata.cluster.Question.Answer;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.StartupException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A node's line to the leading controller, wherever that is. Any thread may use it. */
final class Line {
  private static final long ANSWER_TIMEOUT_MS = 3000;
  private static final long RETRY_MS = 100;

  private final MetadataLog log;
  private final Controller controller;
  private final Clock clock;
  private final CompletableFuture<Void> closed = new CompletableFuture<>();

  Line(MetadataLog log, Controller controller, Clock clock) {
    this.log = log;
    this.controller = controller;
    this.clock = clock;
  }

  /** Asks once. */
  CompletableFuture<Answer> ask(Question question) {
    CompletableFuture<Answer> answer =
        log.ask(QuestionCodec.encode(question)).thenApply(QuestionCodec::decodeAnswer);
    Clock.Timer timer =
        clock.schedule(
            ANSWER_TIMEOUT_MS,
            () -> answer.completeExceptionally(new TimeoutException("The controller is silent")));
    return answer.whenComplete((done, failure) -> timer.cancel());
  }

  /** Asks once, and completes when this node's image shows the effect. */
  CompletableFuture<Answer> askAndFollow(Question question) {
    return ask(question)
        .thenCompose(answer -> controller.reach(answer.sequence()).thenApply(reached -> answer));
  }

  /** Repeats an attempt until it gives a result that will do, or the line is closed. */
  <T> CompletableFuture<T> persist(Supplier<CompletableFuture<T>> attempt, Predicate<T> willDo) {
    var result = new CompletableFuture<T>();
    var unused =
        closed.thenRun(
            () -> result.completeExceptionally(new StartupException("The node was stopped.")));
    repeat(attempt, willDo, result);
    return result;
  }

  private <T> void repeat(
      Supplier<CompletableFuture<T>> attempt, Predicate<T> willDo, CompletableFuture<T> result) {
    if (!result.isDone()) {
      var unused =
          attempt
              .get()
              .whenComplete(
                  (value, failure) -> {
                    if (failure == null && willDo.test(value)) {
                      result.complete(value);
                    } else {
                      clock.schedule(RETRY_MS, () -> repeat(attempt, willDo, result));
                    }
                  });
    }
  }

  boolean isClosed() {
    return closed.isDone();
  }

  void close() {
    closed.complete(null);
  }
}
