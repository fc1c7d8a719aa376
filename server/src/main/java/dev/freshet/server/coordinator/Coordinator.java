package dev.freshet.server.coordinator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.kafka.common.protocol.Errors;

/**
 * Routes operations to the state machines of an internal topic, one for each partition that is in
 * use. Any thread may use it. An operation may run, and append, on the thread that submits it.
 */
public final class Coordinator<R, S extends StateMachine<R>> implements AutoCloseable {
  private final CoordinatorTopic topic;
  private final RecordCodec<R> codec;
  private final Function<Effects<R>, S> newState;
  private final Environment environment;
  private final Map<Integer, Shard<R, S>> shards = new ConcurrentHashMap<>();
  private volatile boolean closed;

  public Coordinator(
      CoordinatorTopic topic,
      RecordCodec<R> codec,
      Function<Effects<R>, S> newState,
      Environment environment) {
    this.topic = topic;
    this.codec = codec;
    this.newState = newState;
    this.environment = environment;
  }

  /** The partition that holds a key, by the rule that Kafka's tools rely on. */
  public static int partitionFor(String key, int partitionCount) {
    int hash = key.hashCode();
    return hash == Integer.MIN_VALUE ? 0 : Math.abs(hash) % partitionCount;
  }

  /** Zero until the topic is created. */
  public int partitionCount() {
    return topic.partitionCount();
  }

  /**
   * Runs an operation on the state that holds a key, after those submitted before it.
   *
   * @param failure makes the answer for when the state cannot be loaded or a write is lost
   */
  public <T> CompletableFuture<T> submit(
      String key, Operation<S, T> operation, Function<Errors, T> failure) {
    int partitionCount = topic.partitionCount();
    return partitionCount == 0
        ? completedFuture(failure.apply(Errors.NOT_COORDINATOR))
        : submitTo(partitionFor(key, partitionCount), operation, failure);
  }

  /** Like {@link #submit}, for the state of a given partition. */
  public <T> CompletableFuture<T> submitTo(
      int partition, Operation<S, T> operation, Function<Errors, T> failure) {
    Shard<R, S> shard = shards.get(partition);
    if (shard == null) {
      shard =
          shards.computeIfAbsent(
              partition, index -> new Shard<>(topic, index, codec, newState, environment));
    }
    if (closed) {
      shard.close(); // It may be newer than the call to close.
    }
    return shard.submit(operation, failure);
  }

  /** Drops every state, as when the topic was deleted. They load again when they are next used. */
  public void unloadAll() {
    for (Integer partition : List.copyOf(shards.keySet())) {
      Shard<R, S> shard = shards.remove(partition);
      if (shard != null) {
        shard.close();
      }
    }
  }

  /** Stops the timers and fails the requests that are parked. */
  @Override
  public void close() {
    closed = true;
    unloadAll();
  }
}
