package dev.freshet.server.coordinator;

/**
 * The state that one partition's records build. It does no I/O, and acts only through its {@link
 * Effects}. Its {@link Shard} sees to it that one thread at a time uses it.
 */
public interface StateMachine<R> {
  /** Takes in a record, whether just written or replayed. It must not use the effects. */
  void apply(R record);

  /** As {@link #apply}, for a record that counts only once its producer's transaction commits. */
  default void applyPending(R record, long producerId) {
    throw new IllegalStateException("This state machine writes no records in transactions");
  }

  /** As {@link #apply}, for the marker that ends a producer's transaction. */
  default void applyMarker(long producerId, boolean commit) {}

  /** Called once, after the replay and before the first operation. Timers start here. */
  void onLoaded();
}
