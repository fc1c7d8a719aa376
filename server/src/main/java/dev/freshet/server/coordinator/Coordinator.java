package dev.freshet.server.coordinator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.runtime.Futures;
import dev.freshet.server.runtime.SerialExecutor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.protocol.Errors;

/**
 * Routes operations to the state machines of an internal topic, one for each partition that is in
 * use. Any thread may use it. An operation may run, and append, on the thread that submits it.
 */
public final class Coordinator<R, S extends StateMachine<R>> implements AutoCloseable {
  private static final int USUAL_HEAP_SHARE = 8;

  private final CoordinatorTopic topic;
  private final RecordCodec<R> codec;
  private final Function<Effects<R>, S> newState;
  private final Environment environment;
  private final StateBudget budget;
  private final Map<Integer, Shard<R, S>> shards = new ConcurrentHashMap<>();

  /** Takes one replay at a time, so that an election of many partitions never fills the pool. */
  private final Executor loader;

  private volatile boolean closed;

  public Coordinator(
      CoordinatorTopic topic,
      RecordCodec<R> codec,
      Function<Effects<R>, S> newState,
      Environment environment) {
    this(topic, codec, newState, environment, environment.heap().heapBytes() / USUAL_HEAP_SHARE);
  }

  /** Makes a coordinator whose states may take a given amount of heap between them. */
  public Coordinator(
      CoordinatorTopic topic,
      RecordCodec<R> codec,
      Function<Effects<R>, S> newState,
      Environment environment,
      long heapBytes) {
    this.budget = new StateBudget(topic.name(), heapBytes, environment.heap(), environment.clock());
    this.topic = topic;
    this.codec = codec;
    this.newState = newState;
    this.environment = environment;
    this.loader = new SerialExecutor(environment.pool());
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
    return shard(partition).submit(operation, failure);
  }

  /** Like {@link #submit}, for the state of every partition, in the order of the partitions. */
  public <T> List<CompletableFuture<T>> submitToEach(
      Operation<S, T> operation, Function<Errors, T> failure) {
    List<CompletableFuture<T>> answers = new ArrayList<>();
    for (int partition = 0; partition < partitionCount(); partition++) {
      answers.add(submitTo(partition, operation, failure));
    }
    return answers;
  }

  /**
   * Shows a visitor each state that is led here, with its partition, and then runs a task. It takes
   * one at a time, so that loading them never fills the pool.
   */
  public void visitInTurn(ObjIntConsumer<S> visitor, Runnable afterAll) {
    visitFrom(0, visitor, afterAll);
  }

  private void visitFrom(int partition, ObjIntConsumer<S> visitor, Runnable afterAll) {
    if (partition >= partitionCount()) {
      afterAll.run();
      return;
    }
    Operation<S, Errors> visit =
        (state, reply) -> {
          visitor.accept(state, partition);
          reply.sendNow(Errors.NONE);
        };
    Runnable rest = () -> visitFrom(partition + 1, visitor, afterAll);
    environment
        .pool()
        .execute(
            () -> {
              var unused = submitTo(partition, visit, error -> error).thenRun(rest);
            });
  }

  /**
   * Follows the metadata, once the topic shows the change.
   *
   * @return whether partitions may have come to this broker
   */
  public boolean follow(List<TopicImage> changed, List<TopicImage> deleted) {
    if (includesTopic(deleted)) {
      unloadAll();
    }
    // A single node loads on demand, which keeps its start quick.
    if (!topic.moves() || !includesTopic(changed)) {
      return false;
    }
    environment.pool().execute(this::refreshAll);
    return true;
  }

  /** Drops the states of leader epochs that have ended, and loads those that are missing. */
  public void refreshAll() {
    for (int partition = 0; partition < topic.partitionCount(); partition++) {
      shard(partition).refresh(loader);
    }
  }

  private boolean includesTopic(List<TopicImage> topics) {
    return topics.stream().anyMatch(other -> other.name().equals(topic.name()));
  }

  private Shard<R, S> shard(int partition) {
    Shard<R, S> shard = shards.get(partition);
    if (shard == null) {
      shard =
          shards.computeIfAbsent(
              partition, index -> new Shard<>(topic, index, codec, newState, environment, budget));
    }
    if (closed) {
      shard.close(); // It may be newer than the call to close.
    }
    return shard;
  }

  /**
   * Lets the state of each partition that is led here catch up with a clock that was moved.
   *
   * @param step gives {@link Outlook#nextDueMs}
   */
  public CompletableFuture<Outlook> catchUp(ToLongFunction<S> step) {
    List<CompletableFuture<Outlook>> parts =
        submitToEach(
            (state, reply) -> reply.send(new Outlook(Errors.NONE, step.applyAsLong(state))),
            error -> error == Errors.NOT_COORDINATOR ? Outlook.CLEAR : new Outlook(error, 0));
    return Futures.allOf(parts).thenApply(all -> all.stream().reduce(Outlook.CLEAR, Outlook::and));
  }

  /** Drops every state, as when the topic was deleted. They load again when they are next used. */
  private void unloadAll() {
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
