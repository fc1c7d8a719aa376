package dev.freshet.server.coordinator;

/** A request's work on a state machine. It answers, or keeps the reply to answer later. */
@FunctionalInterface
public interface Operation<S, T> {
  void run(S state, Reply<T> reply);
}
