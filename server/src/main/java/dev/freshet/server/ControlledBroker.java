package dev.freshet.server;

import dev.freshet.server.api.Api;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.controls.ControlException;
import dev.freshet.server.controls.Controls;
import dev.freshet.server.controls.Host;
import dev.freshet.server.controls.Node;
import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.network.NetworkServer;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.WorkerPool;
import dev.freshet.storage.folder.FolderClaim;
import dev.freshet.storage.folder.FolderException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Wires a broker to its {@link Controls}. {@link Broker} calls the methods in their order here. */
final class ControlledBroker {
  /** A socket that was closed just now is still on its way to an event loop. */
  private static final long CLOSE_LATENCY_NANOS = 1_000_000;

  private static final long STALLED_LOOP_SECONDS = 5;

  private final Controls controls;
  private final Surroundings surroundings;
  private final ControlledFolders folders;
  private final InitialTopics initialTopics;

  /** Refuses folders that the controls must not touch, and changes none. */
  ControlledBroker(
      @Nullable Controls shared,
      FolderClaim claim,
      Surroundings surroundings,
      InitialTopics initialTopics)
      throws FolderException {
    this.controls = shared == null ? new Controls() : shared;
    this.surroundings = surroundings;
    this.initialTopics = initialTopics;
    folders = new ControlledFolders(surroundings.disk(), claim);
  }

  /** Once the folders are formatted: marks them, and gives the clock for logs and coordinators. */
  Clock begin() throws FolderException {
    folders.markNew();
    return controls.clockOver(surroundings.clock(), folders.storedAheadMs());
  }

  /** Puts the controls around each of the rows, until the result is closed. */
  AutoCloseable attach(Node node, NetworkServer network, List<Api<?>> rows) {
    Attachment attachment = new Attachment(node, network, List.copyOf(rows));
    rows.replaceAll(controls.attach(attachment));
    attachment.cleanLogsLater();
    return attachment;
  }

  Controls controls() {
    return controls;
  }

  private final class Attachment implements Host, AutoCloseable {
    private final Node node;
    private final NetworkServer network;
    private final List<Api<?>> apis;

    /** Its own, since it may wait for an operation that needs the broker's pools. */
    private final WorkerPool cleaner =
        new WorkerPool("freshet-controls", 1, surroundings.onFatal());

    Attachment(Node node, NetworkServer network, List<Api<?>> apis) {
      this.node = node;
      this.network = network;
      this.apis = apis;
    }

    @Override
    public Node node() {
      return node;
    }

    @Override
    public Clock clock() {
      return surroundings.clock();
    }

    @Override
    public List<Api<?>> apis() {
      return apis;
    }

    @Override
    public List<NewTopic> initialTopics() {
      return initialTopics.all();
    }

    @Override
    public void settleConnections() {
      // The first visit finds each loop awake; it looks at its sockets before the second.
      visitLoops();
      LockSupport.parkNanos(CLOSE_LATENCY_NANOS);
      visitLoops();
    }

    @Override
    public Set<InetSocketAddress> clientAddresses() {
      return network.clientAddresses();
    }

    @Override
    public void storeAheadMs(long aheadMs) throws IOException {
      folders.storeAheadMs(aheadMs);
    }

    @Override
    public void close() {
      controls.detach(this);
      cleaner.close();
    }

    private void visitLoops() {
      List<Executor> loops = network.loops();
      CountDownLatch visited = new CountDownLatch(loops.size());
      loops.forEach(loop -> loop.execute(visited::countDown));
      try {
        var unused = visited.await(STALLED_LOOP_SECONDS, TimeUnit.SECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }

    private void cleanLogsLater() {
      long intervalMs =
          node.controller()
              .image()
              .brokerConfig()
              .get(BrokerSettings.LOG_RETENTION_CHECK_INTERVAL_MS);
      clock().schedule(intervalMs, () -> cleaner.execute(this::cleanLogs));
    }

    private void cleanLogs() {
      try {
        controls.cleanLogs(this);
      } catch (ControlException e) {
        LoggerFactory.getLogger(ControlledBroker.class).warn("{}", e.getMessage());
      }
      cleanLogsLater();
    }
  }
}
