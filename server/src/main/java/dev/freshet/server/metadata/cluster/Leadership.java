package dev.freshet.server.metadata.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ControllerSettings;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Decision;
import dev.freshet.server.metadata.cluster.Question.ChangeIsr;
import dev.freshet.server.metadata.cluster.Question.Heartbeat;
import dev.freshet.server.metadata.cluster.Question.Leave;
import dev.freshet.server.metadata.cluster.Question.Register;
import dev.freshet.server.metadata.cluster.Question.Report;
import dev.freshet.server.runtime.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One term of this node as the leading controller: it answers brokers, fences the silent, and
 * returns leadership to preferred replicas. Heartbeats never wait for the controller's executor,
 * which may be busy with a large change. The clock's thread owns the plain fields.
 */
final class Leadership {
  private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);

  private final Controller controller;
  private final Clock clock;
  private final BrokerConfig config;
  private final long tickMs;
  private final Sessions sessions;
  private final Recoveries recoveries;
  private final AtomicBoolean reviewing = new AtomicBoolean();
  private volatile boolean ended;
  private volatile long balancedSequence = -1;
  private long lastTickMs;

  Leadership(Controller controller, Clock clock, Probe probe) {
    this.controller = controller;
    this.clock = clock;
    config = controller.image().brokerConfig();
    int heartbeatMs = ControllerSettings.heartbeatIntervalMs(config);
    tickMs = Math.max(1, heartbeatMs / 4);
    sessions = new Sessions(config.get(ControllerSettings.SESSION_TIMEOUT_MS), heartbeatMs, probe);
    recoveries = new Recoveries(sessions);
    lastTickMs = clock.monotonicMs();
  }

  void begin() {
    clock.schedule(0, this::tick);
    sweepLater();
  }

  void end() {
    ended = true;
  }

  private void tick() {
    if (!ended) {
      clock.schedule(tickMs, this::tick);
      long nowMs = clock.monotonicMs();
      sessions.tick(Math.min(nowMs - lastTickMs, 2 * tickMs), controller.image());
      lastTickMs = nowMs;
      review();
    }
  }

  /** Fences and admits brokers. What is due is asked again when the decision's turn comes. */
  private void review() {
    if (sessions.dueChanges(controller.image()).isEmpty() || reviewing.getAndSet(true)) {
      return;
    }
    var unused =
        controller
            .decideAsLeader(
                decision -> {
                  List<BrokerImage> due =
                      ended ? List.of() : sessions.dueChanges(decision.before());
                  BrokerRules.changeStates(decision, due);
                  return due;
                })
            .thenAccept(changed -> changed.forEach(Leadership::log))
            .whenComplete((done, failure) -> reviewing.set(false));
  }

  private static void log(BrokerImage changed) {
    if (changed.isLive()) {
      LOG.info("Broker {} is up", changed.nodeId());
    } else if (changed.state() == BrokerImage.State.STOPPED) {
      LOG.info("Broker {} has stopped", changed.nodeId());
    } else {
      LOG.warn("Broker {} has died or gone silent; it is fenced", changed.nodeId());
    }
  }

  private void sweepLater() {
    long seconds = config.get(ControllerSettings.LEADER_IMBALANCE_CHECK_INTERVAL_SECONDS);
    clock.schedule(TimeUnit.SECONDS.toMillis(seconds), this::sweep);
  }

  private void sweep() {
    if (ended) {
      return;
    }
    sweepLater();
    long sequence = controller.sequence();
    recoveries.forgetSettled(controller.image());
    if (sequence == balancedSequence
        || !config.get(ControllerSettings.AUTO_LEADER_REBALANCE_ENABLE)) {
      return;
    }
    if (controller.image().topics().stream()
        .anyMatch(topic -> topic.partitions().stream().anyMatch(Elections::canReturn))) {
      var unused =
          controller
              .decide(Elections::returnToPreferred)
              .thenAccept(
                  count -> {
                    if (count > 0) {
                      LOG.info("Leadership returned to preferred replicas; partitions: {}", count);
                    }
                  });
    } else {
      balancedSequence = sequence;
    }
  }

  /** From any thread. */
  CompletableFuture<List<Errors>> answer(Question question) {
    if (question instanceof ChangeIsr request) {
      return controller.decide(
          decision ->
              IsrRules.alter(decision, request.nodeId(), request.epoch(), request.changes()));
    }
    CompletableFuture<Errors> error;
    if (question instanceof Heartbeat heartbeat) {
      error = completedFuture(hear(heartbeat));
    } else if (question instanceof Register request) {
      error = controller.decideAsLeader(decision -> register(decision, request));
    } else if (question instanceof Leave request) {
      error = controller.decideAsLeader(decision -> leave(decision, request));
    } else {
      error = recover((Report) question);
    }
    return error.thenApply(List::of);
  }

  private Errors hear(Heartbeat heartbeat) {
    BrokerImage broker = controller.image().broker(heartbeat.nodeId());
    if (broker == null || broker.epoch() != heartbeat.epoch()) {
      return Errors.STALE_BROKER_EPOCH;
    }
    sessions.heard(broker, heartbeat.wantsIn());
    if (heartbeat.wantsIn()) {
      review();
    }
    return Errors.NONE;
  }

  private Errors register(Decision decision, Register request) {
    BrokerImage next = request.broker();
    BrokerImage last = decision.before().broker(next.nodeId());
    if (last != null && last.epoch() == next.epoch()) {
      return Errors.NONE;
    }
    if (request.replacedEpoch() != (last == null ? BrokerLifecycle.NO_EPOCH : last.epoch())) {
      return Errors.STALE_BROKER_EPOCH;
    }
    // Whoever holds the locks of the last one's folders and its ports has survived it.
    if (last != null
        && !(BrokerRules.keptItsFolders(last, next) && last.endpoints().equals(next.endpoints()))
        && sessions.isAlive(last)) {
      return sessions.outlives(last, next.epoch())
          ? Errors.DUPLICATE_BROKER_REGISTRATION
          : Errors.BROKER_NOT_AVAILABLE;
    }
    BrokerRules.register(decision, next, request.supportedLevel(), request.cleanEpoch());
    return Errors.NONE;
  }

  private static Errors leave(Decision decision, Leave request) {
    BrokerImage broker = decision.before().broker(request.nodeId());
    if (broker == null || broker.epoch() != request.epoch()) {
      return Errors.STALE_BROKER_EPOCH;
    }
    var next =
        broker.isLive() && !request.now() ? BrokerImage.State.STOPPING : BrokerImage.State.STOPPED;
    if (broker.state() != next) {
      BrokerRules.changeStates(decision, List.of(broker.in(next)));
    }
    return Errors.NONE;
  }

  private CompletableFuture<Errors> recover(Report report) {
    List<PartitionId> ripe = recoveries.note(controller.image(), report);
    if (ripe.isEmpty()) {
      return completedFuture(Errors.NONE);
    }
    return controller
        .decideAsLeader(decision -> recoveries.elect(decision, ripe))
        .thenApply(
            count -> {
              if (count > 0) {
                LOG.warn(
                    "Elected the longest log where no replica is known to hold everything; partitions: {}",
                    count);
              }
              return Errors.NONE;
            });
  }
}
