package dev.freshet.server.group;

import dev.freshet.server.coordinator.Coordinator;
import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.coordinator.Reply;
import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.runtime.Clock;
import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.kafka.common.protocol.Errors;

/**
 * Walks over all groups in the background, to delete the offsets of deleted topics and, at the
 * check interval, whatever has expired. A lock guards which passes are wanted and running.
 *
 * <p>A pass takes one partition at a time, in steps of bounded work, and a step starts only once
 * the writes of the one before are safe. So clients' requests never queue behind much of it.
 */
final class Sweeper implements AutoCloseable {
  /**
   * The first pass waits until the broker has started. It loads the partitions that no client has
   * asked for, which starts the sessions of members that will never return.
   */
  static final long FIRST_PASS_DELAY_MS = 1000;

  /** A step ends with the group that takes it past this many groups and offsets. */
  static final int ITEMS_PER_STEP = 1000;

  private static final long LOAD_RETRY_MS = 1000;

  private final Coordinator<GroupRecord, GroupState> coordinator;
  private final Environment environment;
  private final long checkIntervalMs;
  private Clock.Timer timer = () -> {};
  private boolean passWanted;
  private boolean expiryWanted;
  private boolean running;
  private boolean closed;

  Sweeper(
      Coordinator<GroupRecord, GroupState> coordinator,
      Environment environment,
      long checkIntervalMs) {
    this.coordinator = coordinator;
    this.environment = environment;
    this.checkIntervalMs = checkIntervalMs;
  }

  synchronized void start() {
    timer = environment.clock().schedule(FIRST_PASS_DELAY_MS, () -> onTimer(false));
  }

  /** Asks for a pass that begins after this call. */
  synchronized void requestPass() {
    passWanted = true;
    if (!running) {
      startPassIfWanted();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    timer.cancel();
  }

  private synchronized void onTimer(boolean expire) {
    if (!closed) {
      timer = environment.clock().schedule(checkIntervalMs, () -> onTimer(true));
      expiryWanted |= expire;
      requestPass();
    }
  }

  private synchronized void startPassIfWanted() {
    running = passWanted && !closed && coordinator.partitionCount() > 0;
    var pass = new Pass(expiryWanted);
    passWanted = false;
    expiryWanted = false;
    if (running) {
      pass.resume();
    }
  }

  /** Its steps run one after another, so it needs no lock. */
  private final class Pass {
    private final boolean expire;
    private final Queue<String> groupIds = new ArrayDeque<>();
    private int partition;

    Pass(boolean expire) {
      this.expire = expire;
    }

    void resume() {
      environment.pool().execute(this::submitStep);
    }

    private void submitStep() {
      if (partition >= coordinator.partitionCount()) {
        startPassIfWanted();
        return;
      }
      var unused =
          coordinator.submitTo(partition, this::step, error -> error).thenAccept(this::afterStep);
    }

    private void step(GroupState state, Reply<Errors> reply) {
      if (groupIds.isEmpty()) {
        groupIds.addAll(state.groupIds());
      }
      for (int items = 0; items < ITEMS_PER_STEP && !groupIds.isEmpty(); ) {
        String groupId = groupIds.remove();
        items += 1 + state.offsets.count(groupId);
        state.offsets.deleteOrphans(groupId);
        if (expire) {
          state.offsets.deleteExpired(groupId);
          state.deleteIfUnused(groupId);
        }
      }
      reply.send(Errors.NONE);
    }

    private void afterStep(Errors error) {
      if (error == Errors.COORDINATOR_LOAD_IN_PROGRESS) {
        environment.clock().schedule(LOAD_RETRY_MS, this::resume);
        return;
      }
      if (error != Errors.NONE || groupIds.isEmpty()) {
        groupIds.clear(); // After a failure, the next pass makes up for it.
        partition++;
      }
      resume();
    }
  }
}
