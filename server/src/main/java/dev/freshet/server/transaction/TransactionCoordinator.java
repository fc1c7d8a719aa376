package dev.freshet.server.transaction;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.client.Peers;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.TransactionSettings;
import dev.freshet.server.coordinator.Coordinator;
import dev.freshet.server.coordinator.CoordinatorTopic;
import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.coordinator.FieldWriter;
import dev.freshet.server.coordinator.InternalTopic;
import dev.freshet.server.coordinator.Operation;
import dev.freshet.server.coordinator.Outlook;
import dev.freshet.server.coordinator.Round;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.ProducerIds;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.partition.Producer;
import dev.freshet.server.partition.TransactionGate;
import dev.freshet.server.quorum.Verdict;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.Futures;
import dev.freshet.server.runtime.RareLog;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The broker's transactions. Any thread may call it. Its futures never fail: errors are in the
 * answers.
 */
public final class TransactionCoordinator implements TransactionGate, AutoCloseable {
  /** Keeps the loading of partitions off the way to the broker's first answer. */
  static final long FIRST_ROUND_DELAY_MS = 250;

  private final Coordinator<TransactionRecord, TransactionState> coordinator;
  private final Supplier<CompletableFuture<Long>> producerIds;
  private final int maxTimeoutMs;
  private final int idleMs;
  private final List<Round<?>> rounds;
  private final RareLog warnings;
  private TransactionGate gate = this;
  private BooleanSupplier crowded = () -> false;

  TransactionCoordinator(
      CoordinatorTopic topic,
      MarkerChannel markers,
      Supplier<CompletableFuture<Long>> producerIds,
      BrokerConfig config,
      Environment environment) {
    Clock clock = environment.clock();
    warnings = new RareLog(LoggerFactory.getLogger(TransactionCoordinator.class), clock);
    var services = new Services(markers, producerIds, clock, warnings);
    this.producerIds = producerIds;
    coordinator =
        new Coordinator<>(
            topic,
            new TransactionCodec(),
            effects -> new TransactionState(effects, services),
            environment);
    maxTimeoutMs = config.get(TransactionSettings.TRANSACTION_MAX_TIMEOUT_MS);

    // A state that is loaded ends its transactions by itself. This loads those that no client
    // asks for, after a start and after a failed write.
    var loading = new Round<>(coordinator, clock, (state, partition) -> {});
    loading.repeat(
        FIRST_ROUND_DELAY_MS, config.get(TransactionSettings.TRANSACTION_ABORT_INTERVAL_MS));
    idleMs = config.get(TransactionSettings.TRANSACTIONAL_ID_EXPIRATION_MS);
    int expiryIntervalMs = config.get(TransactionSettings.TRANSACTION_REMOVE_EXPIRED_INTERVAL_MS);
    var expiry = new Round<>(coordinator, clock, (state, partition) -> state.expire(idleMs));
    expiry.repeat(expiryIntervalMs, expiryIntervalMs);
    rounds = List.of(loading, expiry);
  }

  /**
   * Starts a coordinator. The partitions must already be subscribed to the controller.
   *
   * @param peers makes connections to other brokers; null on a single node
   */
  public static TransactionCoordinator start(
      Controller controller,
      Partitions partitions,
      MarkerChannel localMarkers,
      Environment environment,
      @Nullable Supplier<Peers> peers) {
    // The controller shows a change only after its listeners have run: too late for a load.
    var image = new AtomicReference<>(controller.image());
    Supplier<MetadataImage> latest = () -> requireNonNull(image.get());
    Function<String, @Nullable TopicImage> topics = name -> latest.get().topic(name);
    BrokerConfig config = latest.get().brokerConfig();
    var transactions =
        new TransactionCoordinator(
            new InternalTopic(TopicNames.TRANSACTION_STATE, latest, partitions, peers, environment),
            peers == null
                ? localMarkers
                : ClusterMarkers.of(
                    config.nodeId(), topics, localMarkers, peers.get(), environment.pool()),
            new ProducerIds(controller)::next,
            config,
            environment);
    transactions.crowded = partitions::isCrowdedWithProducers;
    if (peers != null) {
      transactions.gate =
          new ClusterGate(config.nodeId(), topics, transactions, peers.get(), environment);
    }
    controller.subscribe(
        (next, changed, deleted) -> {
          image.set(next);
          transactions.coordinator.follow(changed, deleted);
        });
    return transactions;
  }

  /** Reaches the coordinator of any transaction, whereas {@link #admit} is only this broker's. */
  public TransactionGate gate() {
    return gate;
  }

  /** Makes a producer that is idempotent only, of which nothing is stored. */
  public CompletableFuture<Grant> initWithoutId() {
    if (crowded.getAsBoolean()) {
      warnings.warn(
          "So many producers have written in the last two minutes that this heap has no room for"
              + " more, and new ones must wait. Have programs keep their producers, or raise the"
              + " heap with FRESHET_HEAP_OPTS.");
      // Every client retries after this error.
      return completedFuture(Grant.failed(Errors.COORDINATOR_LOAD_IN_PROGRESS));
    }
    return producerIds
        .get()
        .thenApply(id -> Grant.of(new Producer(id, (short) 0)))
        .exceptionally(notStored -> Grant.failed(Errors.COORDINATOR_LOAD_IN_PROGRESS));
  }

  /**
   * Gives a transactional id to a producer.
   *
   * @param claimed who the producer was, if it only wants a new epoch
   */
  public CompletableFuture<Grant> init(String id, int timeoutMs, @Nullable Producer claimed) {
    if (!id.isEmpty() && (timeoutMs <= 0 || timeoutMs > maxTimeoutMs)) {
      return completedFuture(Grant.failed(Errors.INVALID_TRANSACTION_TIMEOUT));
    }
    return submit(id, (state, reply) -> state.init(id, timeoutMs, claimed, reply), Grant::failed);
  }

  @Override
  public CompletableFuture<Verdict> admit(Claim claim) {
    return submit(
        claim.transactionalId(), (state, reply) -> state.admit(claim, reply), Verdict::of);
  }

  public CompletableFuture<Grant> end(String id, Producer producer, Ending ending) {
    return submit(id, (state, reply) -> state.end(id, producer, ending, reply), Grant::failed);
  }

  public CompletableFuture<Found> describe(String id) {
    return submit(id, (state, reply) -> reply.send(state.describe(id)), Found::failed);
  }

  /** All that this broker coordinates, one answer for each of its partitions. */
  public CompletableFuture<List<Found>> list() {
    return Futures.allOf(
        coordinator.submitToEach(
            (state, reply) -> reply.send(state.list()),
            error -> Found.failed(error == Errors.NOT_COORDINATOR ? Errors.NONE : error)));
  }

  /** For a clock that was moved ahead: aborts what has timed out, and forgets idle ids. */
  public CompletableFuture<Outlook> catchUp() {
    return coordinator.catchUp(
        state -> {
          state.expire(idleMs);
          return state.catchUp();
        });
  }

  @Override
  public void close() {
    rounds.forEach(Round::stop);
    coordinator.close();
  }

  private <T> CompletableFuture<T> submit(
      String id, Operation<TransactionState, T> operation, Function<Errors, T> failure) {
    return isValidId(id)
        ? coordinator.submit(id, operation, failure)
        : completedFuture(failure.apply(Errors.INVALID_REQUEST));
  }

  static boolean isValidId(String id) {
    return !id.isEmpty() && FieldWriter.hasRoomFor(id);
  }
}
