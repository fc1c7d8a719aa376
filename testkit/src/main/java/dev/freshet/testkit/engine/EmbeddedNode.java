package dev.freshet.testkit.engine;

import dev.freshet.server.Broker;
import dev.freshet.server.Surroundings;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.network.NetworkServer;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.server.runtime.SystemClock;
import dev.freshet.testkit.Node;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One node through all its runs. Its monitor orders its starts and stops. */
final class EmbeddedNode implements Node {
  /** From one start to the next stop. */
  private static final class Run {
    final TestDisk disk;
    final SystemClock clock = new SystemClock();
    volatile @Nullable Broker broker;

    Run(TestDisk disk) {
      this.disk = disk;
    }
  }

  private final BrokerConfig config;
  private final Fleet fleet;
  private volatile @Nullable Run run;
  private volatile boolean isolated;

  EmbeddedNode(BrokerConfig config, Fleet fleet) {
    this.config = config;
    this.fleet = fleet;
  }

  @Override
  public int id() {
    return config.nodeId();
  }

  @Override
  public int port() {
    return config.listeners().get(0).advertisedPort();
  }

  String address() {
    return NetworkServer.hostAndPort(config.listeners().get(0).advertisedHost(), port());
  }

  @Override
  public boolean isRunning() {
    return controller() != null;
  }

  /** Null while the node is down. */
  @Nullable Controller controller() {
    Run current = run;
    Broker broker = current == null ? null : current.broker;
    return broker == null ? null : broker.controller();
  }

  @Override
  public void stop() {
    OwnThreads.forEach(
        List.of(this),
        node -> end(run, fleet.canTakeOverFrom(this) ? Broker::close : Broker::abort));
  }

  /** Stops cleanly, but with no hand-over, for when the other nodes are stopping too. */
  void stopAbruptly() {
    end(run, Broker::abort);
  }

  @Override
  public void crash() {
    crash(run);
  }

  private void crash(@Nullable Run victim) {
    if (victim != null) {
      victim.disk.crash();
      OwnThreads.forEach(List.of(this), node -> end(victim, Broker::crash));
    }
  }

  @Override
  public void restart() {
    fleet.requireMajorityWith(this);
    stop();
    fleet.start(List.of(this));
  }

  @Override
  public void isolate() {
    isolated = true;
  }

  @Override
  public void reconnect() {
    isolated = false;
  }

  boolean isIsolated() {
    return isolated;
  }

  /** Whether other nodes can exchange messages with it. A crashed one must not get a last word. */
  boolean isLinked() {
    Run current = run;
    return !isolated && (current == null || !current.disk.hasCrashed());
  }

  synchronized void start(BooleanSupplier giveUp) {
    fleet.requireOpen();
    if (run != null) {
      return;
    }
    var next = new Run(new TestDisk(fleet.syncs()));
    run = next;
    var surroundings =
        new Surroundings(next.disk, next.clock, fleet, giveUp, failure -> die(next, failure));
    try {
      next.broker = Broker.start(config, surroundings, fleet.controls());
    } catch (StartupException e) {
      throw new IllegalStateException("Node " + id() + " did not start. " + e.getMessage(), e);
    } finally {
      if (next.broker == null) {
        end(next, Broker::abort);
      }
    }
  }

  /** Runs on a thread of the broker's, which therefore cannot wait for the broker's end. */
  private void die(Run victim, Throwable failure) {
    if (!victim.disk.hasCrashed()) {
      victim.disk.crash();
      fleet.noteDeath(this, failure);
      OwnThreads.start(() -> crash(victim));
    }
  }

  private synchronized void end(@Nullable Run ending, Consumer<Broker> how) {
    if (ending == null || ending != run) {
      return;
    }
    Broker broker = ending.broker;
    ending.broker = null;
    try (SystemClock clock = ending.clock) {
      if (broker != null) {
        how.accept(broker);
      }
    } finally {
      run = null;
    }
  }

  @Override
  public String toString() {
    return "node " + id() + " at " + address();
  }
}
