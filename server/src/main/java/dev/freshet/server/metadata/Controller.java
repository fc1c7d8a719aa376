package dev.freshet.server.metadata;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.metadata.MetadataRecord.BrokerRegistered;
import dev.freshet.server.metadata.MetadataRecord.ProducerIdsReserved;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.HeapBudget;
import dev.freshet.server.runtime.SerialExecutor;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.storage.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * This node's way to read and change the metadata. Each operation decides on records against the
 * node's own image, gets them into the log, and completes once that image shows them. It may be
 * decided more than once, so deciding has no other effect. A serial executor owns all state, and
 * futures complete on it.
 *
 * <p>Where an operation returns outcomes, a log that cannot be written shows in them as a retriable
 * error. The others fail their future.
 */
public final class Controller implements Closeable {
  private static final int PRODUCER_IDS_PER_BLOCK = 1000;

  private final MetadataLog log;
  private final Executor executor;

  /** Null on a single node, which waits for no other. */
  private final @Nullable Clock clock;

  private final Replay replay;
  private final Proposer proposer;
  private final TopicRules topicRules;

  /** Null on a single node. */
  private volatile @Nullable ClusterDuties cluster;

  /** Decides on one item of an operation. It adds no record if it refuses. */
  @FunctionalInterface
  public interface Rule<I, T> {
    T decide(Decision decision, I item) throws Refusal;
  }

  private Controller(
      MetadataLog log,
      Replay replay,
      Executor pool,
      @Nullable Clock clock,
      RandomGenerator random) {
    this.log = log;
    this.replay = replay;
    this.clock = clock;
    this.executor = new SerialExecutor(pool);
    this.proposer = new Proposer(log, replay, executor, clock, random);
    this.topicRules = new TopicRules(random);
  }

  /**
   * Replays a single node's log in a folder, blocking. The folder is created with the first change;
   * its parent must exist.
   *
   * @param random makes topic ids
   */
  public static Controller open(
      Disk disk,
      Path folder,
      BrokerConfig config,
      String clusterId,
      Executor ioPool,
      RandomGenerator random)
      throws StartupException {
    StoredMetadata stored = StoredMetadata.load(disk, folder, config, clusterId);
    try {
      MetadataLog log = LocalMetadataLog.open(disk, folder, stored.content());
      var replay = new Replay(log, stored.image(), stored.schedule());
      var controller = new Controller(log, replay, ioPool, null, random);
      log.follow(controller.new Follower());
      return controller;
    } catch (IOException e) {
      throw new StartupException("Cannot write the metadata in " + folder + ": " + e, e);
    }
  }

  /** Makes the controller of a cluster's node. Its image is empty until it {@link #join}s. */
  public static Controller over(
      MetadataLog log,
      BrokerConfig config,
      String clusterId,
      Executor pool,
      Clock clock,
      RandomGenerator random) {
    var replay = new Replay(log, MetadataImage.empty(clusterId, config), new SnapshotSchedule(0));
    return new Controller(log, replay, pool, clock, random);
  }

  /** Begins to follow a cluster's log. */
  public void join(ClusterDuties duties) {
    cluster = duties;
    log.follow(new Follower());
  }

  /** The latest metadata that is durable and that every listener has seen. */
  public MetadataImage image() {
    return replay.image();
  }

  /** This node's budget, which begins with the metadata since that is loaded first. */
  public HeapBudget heap() {
    return replay.heap();
  }

  /** How far this node has followed the log. A later call of {@link #image} is at least as new. */
  public long sequence() {
    return replay.sequence();
  }

  /** Completes once {@link #sequence} is at least this. */
  public CompletableFuture<Void> reach(long sequence) {
    return completedFuture(sequence).thenComposeAsync(replay::reach, executor);
  }

  /**
   * Adds a listener. Its first call brings the image as it is, with every topic as changed, and
   * comes before any operation that is asked for after this returns.
   */
  public void subscribe(MetadataListener listener) {
    executor.execute(() -> replay.subscribe(listener));
  }

  /** Carries out an operation. One that adds no record is a read that is never stale. */
  public <T> CompletableFuture<T> decide(Function<Decision, T> operation) {
    return proposer.submit(operation, Proposer.Kind.ORDINARY);
  }

  /** Carries out an operation before all that wait, and only for as long as this node leads. */
  public <T> CompletableFuture<T> decideAsLeader(Function<Decision, T> operation) {
    return proposer.submit(operation, Proposer.Kind.LEADING);
  }

  /** Applies a rule to each item, stores the records together, and gives the outcomes in order. */
  public <I, T> CompletableFuture<List<Outcome<T>>> decide(
      List<I> items, Rule<I, T> rule, boolean validateOnly) {
    if (items.isEmpty()) {
      return completedFuture(List.of());
    }
    return proposer
        .submit(
            decision -> decideEach(decision, items, rule),
            validateOnly ? Proposer.Kind.TRIAL : Proposer.Kind.ORDINARY)
        .exceptionally(failure -> Collections.nCopies(items.size(), Outcome.ofFailure(failure)));
  }

  private static <I, T> List<Outcome<T>> decideEach(
      Decision decision, List<I> items, Rule<I, T> rule) {
    List<Outcome<T>> outcomes = new ArrayList<>(items.size());
    for (I item : items) {
      try {
        outcomes.add(Outcome.of(rule.decide(decision, item)));
      } catch (Refusal refusal) {
        outcomes.add(refusal.outcome());
      }
    }
    return outcomes;
  }

  /** For a caller that cannot wait out a missing quorum. The operation itself goes on. */
  public <T> CompletableFuture<T> orAfter(
      CompletableFuture<T> operation, long waitMs, Supplier<T> instead) {
    if (clock == null) {
      return operation;
    }
    CompletableFuture<T> result = operation.copy();
    Clock.Timer timer = clock.schedule(waitMs, () -> result.complete(instead.get()));
    return result.whenComplete((value, failure) -> timer.cancel());
  }

  /** Records a single node's start, which gives each partition that it leads a new leader epoch. */
  public CompletableFuture<MetadataImage> registerBroker(
      int nodeId,
      Map<String, Endpoint> endpoints,
      @Nullable String rack,
      Map<Uuid, String> directories) {
    var registered = new BrokerRegistered(new BrokerImage(nodeId, endpoints, rack, directories));
    return decide(
        decision -> {
          decision.add(registered);
          return decision.soFar();
        });
  }

  /**
   * Records that this broker's folders of deleted topics are durably gone. An id leaves {@link
   * MetadataImage#deletedTopicIds} once every registered broker has said so.
   */
  public CompletableFuture<MetadataImage> forgetDeletedTopics(Collection<Uuid> ids) {
    List<Uuid> cleared = List.copyOf(ids);
    return decide(decision -> TopicRules.noteCleared(decision, cleared));
  }

  /** Gives an outcome for each topic, in order. */
  public CompletableFuture<List<Outcome<TopicImage>>> createTopics(
      List<NewTopic> topics, boolean validateOnly) {
    return decide(topics, topicRules::create, validateOnly);
  }

  /** Gives an outcome for each topic, in order. */
  public CompletableFuture<List<Outcome<TopicImage>>> createPartitions(
      List<NewPartitions> growths, boolean validateOnly) {
    return decide(growths, topicRules::grow, validateOnly);
  }

  /** Gives an outcome for each topic, in order. */
  public CompletableFuture<List<Outcome<TopicImage>>> deleteTopics(List<TopicRef> topics) {
    return decide(topics, topicRules::delete, false);
  }

  /**
   * Deletes every topic and creates these, in one change, so that no client can create one of them
   * in between. Gives an outcome for each new topic, in order.
   */
  public CompletableFuture<List<Outcome<TopicImage>>> replaceAllTopics(List<NewTopic> topics) {
    return decide(
        decision -> {
          for (TopicImage old : decision.before().topics()) {
            decision.add(new MetadataRecord.TopicDeleted(old.id()));
          }
          return decideEach(decision, topics, topicRules::create);
        });
  }

  /** Gives a coordinator's topic, after creating it if it is missing. */
  public CompletableFuture<Outcome<TopicImage>> ensureInternalTopic(String name) {
    return decide(List.of(name), topicRules::ensureInternal, false).thenApply(all -> all.get(0));
  }

  /** Changes a resource's configs atomically, and gives all that are then set on it. */
  public CompletableFuture<Outcome<Map<String, String>>> alterConfigs(
      ConfigResource resource, ConfigEdit edit, boolean validateOnly) {
    Rule<ConfigResource, Map<String, String>> rule =
        (decision, item) -> ConfigRules.edit(decision, item, edit);
    return decide(List.of(resource), rule, validateOnly).thenApply(all -> all.get(0));
  }

  public CompletableFuture<ProducerIdBlock> reserveProducerIds() {
    return decide(
        decision -> {
          long firstId = decision.before().nextProducerId;
          long endId = firstId + PRODUCER_IDS_PER_BLOCK;
          decision.add(new ProducerIdsReserved(endId));
          return new ProducerIdBlock(firstId, endId);
        });
  }

  /**
   * Asks for new in-sync sets of partitions that this broker leads, and completes once its image
   * shows what came of it. A change that gets an error is not applied, now or later; after a failed
   * future that is unknown. One that is applied raises the partition epoch, even if the set stays.
   */
  public CompletableFuture<List<Errors>> alterIsr(List<IsrChange> changes) {
    ClusterDuties duties = cluster;
    return duties == null
        ? completedFuture(Collections.nCopies(changes.size(), Errors.INVALID_REQUEST))
        : duties.alterIsr(changes);
  }

  /** Has a replica of this broker taken out of service, since its log went offline. */
  public void replicaFailed(Uuid topicId, int partition) {
    ClusterDuties duties = cluster;
    if (duties != null) {
      duties.replicaFailed(topicId, partition);
    }
  }

  /** Waits for a local write that is under way. Changes that come later fail. */
  @Override
  public void close() throws IOException {
    if (cluster != null) {
      executor.execute(proposer::close);
    }
    log.close();
  }

  private final class Follower implements MetadataLog.Follower {
    @Override
    public void snapshot(long sequence, ByteBuffer snapshot) {
      ByteBuffer copy = copyOf(snapshot);
      executor.execute(() -> replay.snapshot(sequence, copy));
    }

    @Override
    public void entry(long sequence, ByteBuffer entry) {
      ByteBuffer copy = copyOf(entry);
      executor.execute(() -> proposer.entry(sequence, copy));
    }

    @Override
    public void leads(boolean leads) {
      ClusterDuties duties = cluster;
      executor.execute(
          () -> {
            proposer.leads(leads);
            if (duties != null) {
              duties.leads(leads);
            }
          });
    }

    @Override
    public CompletableFuture<byte[]> answer(byte[] question) {
      return question[0] == Proposer.TURN
          ? proposer.grantTurn(ByteBuffer.wrap(question))
          : requireNonNull(cluster).answer(question);
    }

    private static ByteBuffer copyOf(ByteBuffer lent) {
      return ByteBuffer.allocate(lent.remaining()).put(lent.duplicate()).flip();
    }
  }
}
