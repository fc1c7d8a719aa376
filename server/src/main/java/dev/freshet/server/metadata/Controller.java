package dev.freshet.server.metadata;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.TopicSettings;
import dev.freshet.server.metadata.MetadataRecord.BrokerRegistered;
import dev.freshet.server.metadata.MetadataRecord.ConfigsSet;
import dev.freshet.server.metadata.MetadataRecord.DeletionForgotten;
import dev.freshet.server.metadata.MetadataRecord.ProducerIdsReserved;
import dev.freshet.server.runtime.SerialExecutor;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.storage.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The only writer of metadata. Each operation decides on records, appends them to the log as one
 * entry, and then publishes the image that they make. A serial executor owns all state but {@link
 * #image}, and futures complete on it.
 *
 * <p>Where an operation returns outcomes, a log that cannot be written shows in them as the
 * retriable KAFKA_STORAGE_ERROR. The others fail their future with an {@link IOException}.
 */
public final class Controller implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Controller.class);
  private static final int PRODUCER_IDS_PER_BLOCK = 1000;

  private final MetadataLog log;
  private final Executor executor;
  private final TopicRules topicRules;
  private final List<MetadataListener> listeners = new ArrayList<>();
  private SnapshotSchedule snapshots;
  private volatile MetadataImage image;

  /** Decides on one item of an operation. It adds no record if it refuses. */
  private interface Rule<I, T> {
    T decide(Decision decision, I item) throws Refusal;
  }

  Controller(
      MetadataLog log,
      MetadataImage image,
      SnapshotSchedule snapshots,
      Executor ioPool,
      RandomGenerator random) {
    this.log = log;
    this.image = image;
    this.snapshots = snapshots;
    this.executor = new SerialExecutor(ioPool);
    this.topicRules = new TopicRules(random);
  }

  /**
   * Replays the log in a folder, blocking. The folder is created with the first change; its parent
   * must exist.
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
      return new Controller(log, stored.image(), stored.schedule(), ioPool, random);
    } catch (IOException e) {
      throw new StartupException("Cannot write the metadata in " + folder + ": " + e, e);
    }
  }

  /** The latest metadata that is durable and that every listener has seen. */
  public MetadataImage image() {
    return image;
  }

  /**
   * Adds a listener. Its first call brings the image as it is, with every topic as changed, and
   * comes before any operation that is asked for after this returns.
   */
  public void subscribe(MetadataListener listener) {
    executor.execute(
        () -> {
          listeners.add(listener);
          listener.onChange(image, image.topics(), List.of());
        });
  }

  /** Records a broker's start, which gives every partition that it leads a new leader epoch. */
  public CompletableFuture<MetadataImage> registerBroker(
      int nodeId,
      Map<String, Endpoint> endpoints,
      @Nullable String rack,
      Map<Uuid, String> directories) {
    var broker = new BrokerImage(nodeId, endpoints, rack, directories);
    return submit(() -> store(List.of(new BrokerRegistered(broker))));
  }

  /** Drops ids from {@link MetadataImage#deletedTopicIds}, once their folders are durably gone. */
  public CompletableFuture<MetadataImage> forgetDeletedTopics(Collection<Uuid> ids) {
    List<MetadataRecord> records = new ArrayList<>();
    for (Uuid id : ids) {
      records.add(new DeletionForgotten(id));
    }
    return submit(() -> store(records));
  }

  /** Gives an outcome for each topic, in order. */
  public CompletableFuture<List<Outcome<TopicImage>>> createTopics(
      List<NewTopic> topics, boolean validateOnly) {
    return submit(() -> decideEach(topics, topicRules::create, validateOnly));
  }

  /** Gives an outcome for each topic, in order. */
  public CompletableFuture<List<Outcome<TopicImage>>> createPartitions(
      List<NewPartitions> growths, boolean validateOnly) {
    return submit(() -> decideEach(growths, topicRules::grow, validateOnly));
  }

  /** Gives an outcome for each topic, in order. */
  public CompletableFuture<List<Outcome<TopicImage>>> deleteTopics(List<TopicRef> topics) {
    return submit(() -> decideEach(topics, topicRules::delete, false));
  }

  /** Gives {@link TopicNames#CONSUMER_OFFSETS}, after creating it if it is missing. */
  public CompletableFuture<Outcome<TopicImage>> ensureInternalTopic(String name) {
    return submit(() -> decideEach(List.of(name), topicRules::ensureInternal, false).get(0));
  }

  /** Changes a resource's configs atomically, and gives all that are then set on it. */
  public CompletableFuture<Outcome<Map<String, String>>> alterConfigs(
      ConfigResource resource, ConfigEdit edit, boolean validateOnly) {
    Rule<ConfigResource, Map<String, String>> rule =
        (decision, item) -> editConfigs(decision, item, edit);
    return submit(() -> decideEach(List.of(resource), rule, validateOnly).get(0));
  }

  private static Map<String, String> editConfigs(
      Decision decision, ConfigResource resource, ConfigEdit edit) throws Refusal {
    boolean ofTopic = resource.type() == ConfigResource.Type.TOPIC;
    Map<String, String> current =
        ofTopic
            ? TopicRules.named(decision, resource.name()).configs()
            : decision.before().configs(resource);
    try {
      Map<String, String> next = Map.copyOf(edit.apply(current));
      if (ofTopic) {
        TopicSettings.validate(next);
      }
      if (!next.equals(current)) {
        decision.add(new ConfigsSet(resource, next));
      }
      return next;
    } catch (ConfigException e) {
      throw Refusal.of(e);
    }
  }

  public CompletableFuture<ProducerIdBlock> reserveProducerIds() {
    return submit(
        () -> {
          long firstId = image.nextProducerId;
          long endId = firstId + PRODUCER_IDS_PER_BLOCK;
          store(List.of(new ProducerIdsReserved(endId)));
          return new ProducerIdBlock(firstId, endId);
        });
  }

  private <T> CompletableFuture<T> submit(Callable<T> operation) {
    var result = new CompletableFuture<T>();
    executor.execute(
        () -> {
          try {
            result.complete(operation.call());
          } catch (Exception e) {
            result.completeExceptionally(e);
          } catch (Error e) {
            result.completeExceptionally(e);
            throw e;
          }
          if (snapshots.isDue()) {
            takeSnapshot();
          }
        });
    return result;
  }

  private <I, T> List<Outcome<T>> decideEach(List<I> items, Rule<I, T> rule, boolean validateOnly) {
    var decision = new Decision(image);
    List<Outcome<T>> outcomes = new ArrayList<>(items.size());
    for (I item : items) {
      try {
        outcomes.add(Outcome.of(rule.decide(decision, item)));
      } catch (Refusal refusal) {
        outcomes.add(refusal.outcome());
      }
    }
    try {
      if (!validateOnly) {
        commit(decision);
      }
    } catch (IOException e) {
      Outcome<T> failure =
          Outcome.refused(Errors.KAFKA_STORAGE_ERROR, "Cannot store the change: " + e.getMessage());
      outcomes.replaceAll(outcome -> outcome.succeeded() ? failure : outcome);
    }
    return outcomes;
  }

  private MetadataImage store(List<MetadataRecord> records) throws IOException {
    var decision = new Decision(image);
    for (MetadataRecord record : records) {
      decision.add(record);
    }
    commit(decision);
    return image;
  }

  private void commit(Decision decision) throws IOException {
    if (decision.records().isEmpty()) {
      return;
    }
    MetadataImage next = decision.draft().image();
    byte[] entry = RecordCodec.encode(decision.records());
    log.append(entry);
    ImageDraft draft = decision.draft();
    snapshots.count(entry.length, draft.partitionsRevisited());
    try {
      for (MetadataListener listener : listeners) {
        listener.onChange(next, draft.changedTopics(), draft.deletedTopics());
      }
    } catch (RuntimeException e) {
      throw new AssertionError("A metadata listener failed", e);
    } finally {
      image = next; // It is in the log, so later decisions must build on it whatever happened.
    }
  }

  private void takeSnapshot() {
    byte[] snapshot = RecordCodec.encode(image.snapshot());
    snapshots = new SnapshotSchedule(snapshot.length);
    try {
      log.compact(snapshot);
    } catch (IOException e) {
      LOG.warn("Could not shorten the metadata log, and will try again later: {}", e.toString());
    }
  }

  /** Waits for a write that is under way. Changes that come later fail. */
  @Override
  public void close() throws IOException {
    log.close();
  }
}
