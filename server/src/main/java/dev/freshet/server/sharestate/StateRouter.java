package dev.freshet.server.sharestate;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.client.Peers;
import dev.freshet.server.config.ShareGroupSettings;
import dev.freshet.server.coordinator.Coordinator;
import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.runtime.RareLog;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Takes a call to the broker that coordinates its state just now, once. The first call that needs
 * the topic creates it. Any thread may use it.
 */
public final class StateRouter implements StateCalls {
  private static final StoredState UNAVAILABLE =
      StoredState.failed(Errors.COORDINATOR_NOT_AVAILABLE);

  private final Controller controller;
  private final StateCalls local;
  private final @Nullable RemoteStates remote;
  private final Executor pool;
  private final RareLog warnings;

  /** Guarded by the monitor. */
  private CompletableFuture<?> creation = completedFuture(null);

  /** Without peers, as on a single node, every call stays here. */
  public StateRouter(
      Controller controller, StateCalls local, @Nullable Peers peers, Environment environment) {
    this.controller = controller;
    this.local = local;
    int timeoutMs = controller.image().brokerConfig().get(ShareGroupSettings.WRITE_TIMEOUT_MS);
    this.remote = peers == null ? null : new RemoteStates(peers, timeoutMs);
    this.pool = environment.pool();
    this.warnings = new RareLog(LoggerFactory.getLogger(StateRouter.class), environment.clock());
  }

  @Override
  public CompletableFuture<StoredState> call(StateCall call) {
    TopicImage topic = controller.image().topic(TopicNames.SHARE_GROUP_STATE);
    if (topic != null) {
      return route(call, topic);
    }
    return createTopic()
        .thenComposeAsync(
            created -> {
              TopicImage made = controller.image().topic(TopicNames.SHARE_GROUP_STATE);
              return made == null ? completedFuture(UNAVAILABLE) : route(call, made);
            },
            pool);
  }

  private synchronized CompletableFuture<?> createTopic() {
    if (creation.isDone()) {
      creation =
          controller
              .ensureInternalTopic(TopicNames.SHARE_GROUP_STATE)
              .handle(
                  (outcome, failure) -> {
                    if (outcome != null && !outcome.succeeded()) {
                      warnings.warn("Cannot create __share_group_state: " + outcome.message());
                    }
                    return true;
                  });
    }
    return creation;
  }

  private CompletableFuture<StoredState> route(StateCall call, TopicImage topic) {
    if (remote == null) {
      return local.call(call);
    }
    int index = Coordinator.partitionFor(call.key().coordinatorKey(), topic.partitions().size());
    int leader = topic.partitions().get(index).leader();
    if (leader == controller.image().brokerConfig().nodeId()) {
      return local.call(call);
    }
    // What follows an answer may append to a log, which is no work for the connection's thread.
    return leader < 0
        ? completedFuture(UNAVAILABLE)
        : remote.send(leader, call).thenApplyAsync(answer -> vetted(leader, answer), pool);
  }

  /** A client must not take the broker's lack of a permission for its own. */
  private StoredState vetted(int leader, StoredState answer) {
    if (answer.error() != Errors.CLUSTER_AUTHORIZATION_FAILED) {
      return answer;
    }
    warnings.warn(
        "Node "
            + leader
            + " refuses this broker the state of share groups: it needs ClusterAction.");
    return UNAVAILABLE;
  }
}
