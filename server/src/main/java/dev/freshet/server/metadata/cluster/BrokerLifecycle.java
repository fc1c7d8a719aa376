package dev.freshet.server.metadata.cluster;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ControllerSettings;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Endpoint;
import dev.freshet.server.metadata.LogPositions;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.MetadataListener;
import dev.freshet.server.metadata.MetadataRecord;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.cluster.Question.Answer;
import dev.freshet.server.metadata.cluster.Question.Heartbeat;
import dev.freshet.server.metadata.cluster.Question.Leave;
import dev.freshet.server.metadata.cluster.Question.Register;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.StartupException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One life of a broker, as the broker leads it: register, recover, serve, hand over. Its fields are
 * volatile, since the clock, the log and the controller's executor all call it.
 */
final class BrokerLifecycle implements MetadataListener {
  static final long NO_EPOCH = -1;

  private static final Logger LOG = LoggerFactory.getLogger(BrokerLifecycle.class);

  /** Clients that still come here after the hand-over are told where to go, not cut off. */
  private static final long LINGER_MS = 300;

  private static final long LONGEST_STOP_MS = 30_000;

  private final Controller controller;
  private final Line line;
  private final Clock clock;
  private final BrokerConfig config;
  private final long epoch;
  private final ReplicaReports reports;
  private final Consumer<Throwable> onFatal;
  private final CompletableFuture<Void> admitted = new CompletableFuture<>();
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private final AtomicLong answeredSequence = new AtomicLong();

  /** The time since an answer, in heartbeats, so that a stall of this process does not count. */
  private final AtomicLong unansweredMs = new AtomicLong();

  private volatile boolean registered;
  private volatile boolean recovered;
  private volatile boolean stopping;

  BrokerLifecycle(
      Controller controller, Line line, Clock clock, long epoch, Consumer<Throwable> onFatal) {
    this.controller = controller;
    this.line = line;
    this.clock = clock;
    this.epoch = epoch;
    this.onFatal = onFatal;
    config = controller.image().brokerConfig();
    reports = new ReplicaReports(controller, line, clock, epoch);
  }

  ReplicaReports reports() {
    return reports;
  }

  CompletableFuture<Void> register(BrokerImage broker, long cleanEpoch) {
    return line.persist(
            () -> line.askAndFollow(request(broker, cleanEpoch)),
            answer ->
                answer.error() == Errors.NONE
                    || answer.error() == Errors.DUPLICATE_BROKER_REGISTRATION)
        .thenCompose(
            answer -> {
              if (answer.error() != Errors.NONE) {
                return CompletableFuture.failedFuture(duplicate());
              }
              note(answer);
              registered = true;
              controller.subscribe(this);
              controller.subscribe(reports);
              beat();
              return CompletableFuture.allOf();
            });
  }

  private Register request(BrokerImage broker, long cleanEpoch) {
    BrokerImage last = self(controller.image());
    long replaced = last == null ? NO_EPOCH : last.epoch();
    return new Register(broker, MetadataRecord.SUPPORTED_LEVEL, replaced, cleanEpoch);
  }

  private StartupException duplicate() {
    return new StartupException(
        "Cannot join the cluster: node.id %d belongs to a broker that is running%s. Give this one another node.id, or stop the other."
            .formatted(config.nodeId(), whereIs(self(controller.image()))));
  }

  private static String whereIs(@Nullable BrokerImage broker) {
    Endpoint at =
        broker == null ? null : broker.endpoints().get(broker.traits().interBrokerListener());
    return at == null ? "" : " at " + at.host() + ":" + at.port();
  }

  CompletableFuture<Void> serve(LogPositions positions) {
    reports.start(positions);
    recovered = true;
    sendHeartbeat();
    return admitted;
  }

  /** A heartbeat does not wait for the last, which may have gone to a node that is frozen. */
  private void beat() {
    if (stopped.isDone() || line.isClosed()) {
      return;
    }
    int intervalMs = ControllerSettings.heartbeatIntervalMs(config);
    clock.schedule(intervalMs, this::beat);
    long silentMs = unansweredMs.addAndGet(intervalMs);
    sendHeartbeat();
    reports.sendIfDue();
    if (stopping && silentMs > config.get(ControllerSettings.SESSION_TIMEOUT_MS)) {
      giveUpStopping();
    }
  }

  private void sendHeartbeat() {
    boolean caughtUp = controller.sequence() >= answeredSequence.get();
    BrokerImage self = self(controller.image());
    boolean fenced = self != null && self.state() == BrokerImage.State.FENCED;
    boolean wantsIn = fenced && caughtUp && recovered && !stopping && reports.failuresAreStored();
    var unused = line.ask(new Heartbeat(config.nodeId(), epoch, wantsIn)).thenAccept(this::note);
  }

  private void note(Answer answer) {
    answeredSequence.accumulateAndGet(answer.sequence(), Math::max);
    unansweredMs.set(0);
  }

  @Override
  public void onChange(MetadataImage next, List<TopicImage> changed, List<TopicImage> deleted) {
    BrokerImage self = self(next);
    if (self != null && self.epoch() == epoch) {
      if (self.isActive() && !admitted.isDone()) {
        var unused = controller.reach(controller.sequence()).thenRun(this::admit);
      }
    } else if (!stopping && stopped.complete(null)) {
      String why =
          self == null
              ? "it was unregistered while the controller could not hear it"
              : "another broker" + whereIs(self) + " has taken its node.id";
      var ousted = new StartupException("Broker " + config.nodeId() + " must stop: " + why + ".");
      if (!admitted.completeExceptionally(ousted)) {
        onFatal.accept(ousted);
      }
    }
  }

  /** Runs after the change that lets this broker in, so the image shows that by now. */
  private void admit() {
    if (admitted.complete(null)) {
      // The broker decides this, since a node that is only a controller may lack the settings.
      var unused =
          line.persist(
              () ->
                  controller.decide(
                      decision -> {
                        BrokerRules.growInternalTopics(decision);
                        return true;
                      }),
              done -> done);
    }
  }

  CompletableFuture<Void> stop() {
    stopping = true;
    if (!registered || !config.get(ControllerSettings.CONTROLLED_SHUTDOWN_ENABLE)) {
      stopped.complete(null);
    }
    if (!stopped.isDone()) {
      clock.schedule(LONGEST_STOP_MS, this::giveUpStopping);
      var unused = leave(false).thenRun(this::lingerAndGo);
    }
    return stopped;
  }

  private void lingerAndGo() {
    MetadataImage image = controller.image();
    BrokerImage self = self(image);
    boolean handedOver =
        self != null && self.isLive() && image.brokers().stream().anyMatch(BrokerImage::isActive);
    clock.schedule(
        handedOver ? LINGER_MS : 0,
        () -> {
          var unused = leave(true).thenRun(() -> stopped.complete(null));
        });
  }

  private CompletableFuture<Answer> leave(boolean now) {
    var question = new Leave(config.nodeId(), epoch, now);
    return line.persist(() -> line.askAndFollow(question), answer -> true);
  }

  private void giveUpStopping() {
    if (stopped.complete(null)) {
      LOG.warn("Stopping without the controller's word, since it does not answer");
    }
  }

  /** Releases whoever waits for this life to get further. */
  void close() {
    stopping = true;
    stopped.complete(null);
    admitted.completeExceptionally(new StartupException("The node was stopped."));
  }

  private @Nullable BrokerImage self(MetadataImage image) {
    return image.broker(config.nodeId());
  }
}
