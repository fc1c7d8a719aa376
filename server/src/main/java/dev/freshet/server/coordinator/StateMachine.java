package dev.freshet.server.coordinator;

/**
 * The state that one partition's records build. It does no I/O, and acts only through its {@link
 * Effects}. Its {@link Shard} sees to it that one thread at a time uses it.
 */
public interface StateMachine<R> {
  /** Takes in a record, whether just written or replayed. It must not use the effects. */
  void apply(R record);

  /** Called once, after the replay and before the first operation. Timers start here. */
  void onLoaded();
}
