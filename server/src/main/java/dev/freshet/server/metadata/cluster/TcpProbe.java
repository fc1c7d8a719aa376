package dev.freshet.server.metadata.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.Endpoint;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Probes by connecting. The kernel accepts for a process that is frozen, and refuses once it is
 * gone.
 */
public final class TcpProbe implements Probe {
  private static final int TIMEOUT_MS = 500;

  private final Executor pool;

  /** Each probe holds a thread of the pool while it resolves a name and connects. */
  public TcpProbe(Executor pool) {
    this.pool = pool;
  }

  @Override
  public CompletableFuture<Boolean> isRefused(BrokerImage broker) {
    Endpoint endpoint = broker.endpoints().get(broker.traits().interBrokerListener());
    return endpoint == null
        ? completedFuture(false)
        : CompletableFuture.supplyAsync(() -> refuses(endpoint), pool);
  }

  private static boolean refuses(Endpoint endpoint) {
    try (var socket = new Socket()) {
      socket.connect(new InetSocketAddress(endpoint.host(), endpoint.port()), TIMEOUT_MS);
      return false;
    } catch (IOException e) {
      return e instanceof ConnectException;
    }
  }
}
