package dev.freshet.server.metadata.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.config.TopicConfig;
import dev.freshet.server.config.TopicSettings;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.ClusterDuties;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Decision;
import dev.freshet.server.metadata.Endpoint;
import dev.freshet.server.metadata.IsrChange;
import dev.freshet.server.metadata.LogPositions;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.MetadataLog;
import dev.freshet.server.metadata.MetadataRecord;
import dev.freshet.server.metadata.MetadataRecord.LevelSupported;
import dev.freshet.server.metadata.Refusal;
import dev.freshet.server.metadata.cluster.Question.Answer;
import dev.freshet.server.metadata.cluster.Question.ChangeIsr;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.Futures;
import dev.freshet.storage.log.LogId;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * One node's part in a cluster's decisions. Any node calls {@link #catchUp}; a broker then calls
 * {@link #register}, recovers its logs, calls {@link #disown} and {@link #serve}, and in the end
 * {@link #stop}. Nothing here blocks, and the futures wait for as long as there is no quorum.
 */
public final class ClusterMember implements Closeable {
  private static final int CHANGES_PER_QUESTION = 5000;

  private final Controller controller;
  private final BrokerConfig config;
  private final Clock clock;
  private final Probe probe;
  private final Line line;
  private final long epoch;
  private final BrokerLifecycle lifecycle;
  private volatile @Nullable Leadership leadership;

  private ClusterMember(
      MetadataLog log,
      Controller controller,
      Clock clock,
      Probe probe,
      long epoch,
      Consumer<Throwable> onFatal) {
    this.controller = controller;
    this.config = controller.image().brokerConfig();
    this.clock = clock;
    this.probe = probe;
    this.epoch = epoch;
    this.line = new Line(log, controller, clock);
    this.lifecycle = new BrokerLifecycle(controller, line, clock, epoch, onFatal);
  }

  /**
   * Begins to follow a cluster's log.
   *
   * @param pool runs the controller; work on logs must not be able to fill it
   * @param clock one that keeps real time
   * @param onFatal told if this broker loses its registration, after which it must not go on
   */
  public static ClusterMember start(
      MetadataLog log,
      BrokerConfig config,
      String clusterId,
      Executor pool,
      Clock clock,
      Probe probe,
      RandomGenerator random,
      Consumer<Throwable> onFatal) {
    var controller = Controller.over(log, config, clusterId, pool, clock, random);
    long epoch = random.nextLong(1, Long.MAX_VALUE);
    var member = new ClusterMember(log, controller, clock, probe, epoch, onFatal);
    controller.join(member.new Duties());
    return member;
  }

  public Controller controller() {
    return controller;
  }

  /** The {@link BrokerImage#epoch} that this start registers with. */
  public long epoch() {
    return epoch;
  }

  /**
   * Completes once the image shows all that was committed before. A node that is only a controller
   * never registers, so it says here which records it can read.
   */
  public CompletableFuture<MetadataImage> catchUp() {
    var level = new LevelSupported(config.nodeId(), MetadataRecord.SUPPORTED_LEVEL);
    Function<Decision, MetadataImage> operation =
        decision -> {
          if (!config.cluster().isBroker()
              && decision.before().supportedLevel(level.nodeId()) != level.supportedLevel()) {
            decision.add(level);
          }
          return decision.soFar();
        };
    return line.persist(() -> controller.decide(operation), image -> true);
  }

  /**
   * Registers this broker as fenced, which ends the leaderships of its last life, and starts its
   * heartbeats. Fails with a {@link StartupException} if a running broker has its node id.
   *
   * @param cleanEpoch from {@link CleanStop#read}
   */
  public CompletableFuture<Void> register(
      Map<String, Endpoint> endpoints,
      String interBrokerListener,
      Map<Uuid, String> directories,
      long cleanEpoch) {
    TopicConfig inFile = config.topicConfig(Map.of());
    var traits =
        new BrokerImage.Traits(
            interBrokerListener,
            inFile.get(TopicSettings.MIN_INSYNC_REPLICAS),
            inFile.get(TopicSettings.FLUSH_MESSAGES),
            false);
    String rack = config.get(BrokerSettings.BROKER_RACK).orElse(null);
    return lifecycle.register(
        new BrokerImage(
            config.nodeId(), endpoints, rack, directories, epoch, BrokerImage.State.FENCED, traits),
        cleanEpoch);
  }

  /** Takes all trust from this broker's replicas that have lost committed records. */
  public CompletableFuture<?> disown(List<LogId> logs) {
    if (logs.isEmpty()) {
      return CompletableFuture.allOf();
    }
    List<PartitionId> ids =
        logs.stream()
            .map(id -> new PartitionId(Uuid.fromString(id.topicId()), id.partition()))
            .toList();
    Function<Decision, Boolean> operation =
        decision -> {
          IsrRules.editOwn(decision, config.nodeId(), epoch, ids, PartitionDraft::disown);
          return true;
        };
    return line.persist(() -> controller.decide(operation), done -> done);
  }

  /** Says that the logs are recovered, and completes once the image shows this broker as active. */
  public CompletableFuture<Void> serve(LogPositions positions) {
    return lifecycle.serve(positions);
  }

  /** Hands leadership over, and completes when the broker may close: soon, even with no quorum. */
  public CompletableFuture<Void> stop() {
    return lifecycle.stop();
  }

  /** Falls silent at once, and closes the log. */
  @Override
  public void close() throws IOException {
    line.close();
    lifecycle.close();
    endLeadership();
    controller.close();
  }

  private void endLeadership() {
    Leadership ending = leadership;
    leadership = null;
    if (ending != null) {
      ending.end();
    }
  }

  private final class Duties implements ClusterDuties {
    @Override
    public void leads(boolean leads) {
      endLeadership();
      if (leads && !line.isClosed()) {
        var term = new Leadership(controller, clock, probe);
        leadership = term;
        term.begin();
      }
    }

    @Override
    public CompletableFuture<byte[]> answer(byte[] question) {
      Leadership term = leadership;
      if (term == null) {
        return CompletableFuture.failedFuture(
            new Refusal(Errors.NOT_CONTROLLER, "This node does not lead the controllers."));
      }
      return completedFuture(question)
          .thenApply(QuestionCodec::decode)
          .thenCompose(term::answer)
          .thenApply(
              errors -> QuestionCodec.encodeAnswer(new Answer(controller.sequence(), errors)));
    }

    @Override
    public CompletableFuture<List<Errors>> alterIsr(List<IsrChange> changes) {
      List<CompletableFuture<Answer>> answers = new ArrayList<>();
      for (int from = 0; from < changes.size(); from += CHANGES_PER_QUESTION) {
        var some = changes.subList(from, Math.min(changes.size(), from + CHANGES_PER_QUESTION));
        answers.add(line.askAndFollow(new ChangeIsr(config.nodeId(), epoch, some)));
      }
      return Futures.allOf(answers)
          .thenApply(all -> all.stream().flatMap(answer -> answer.errors().stream()).toList());
    }

    @Override
    public void replicaFailed(Uuid topicId, int partition) {
      lifecycle.reports().failed(new PartitionId(topicId, partition));
    }
  }
}
