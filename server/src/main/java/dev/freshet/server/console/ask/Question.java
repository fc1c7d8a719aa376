package dev.freshet.server.console.ask;

/**
 * Something that one broker can answer by itself. It and its answer are records that travel as
 * JSON, whose collections must be lists and maps, and its class is listed in {@link Letters}.
 */
public interface Question<A> {
  Class<A> answerType();

  /**
   * Runs on the broker that is asked, blocking for a bounded time. It may throw {@link Unanswered}.
   */
  A answer(LocalBroker node);
}
