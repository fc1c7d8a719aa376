package dev.freshet.server.client;

import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.Links;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.ApiMessage;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one connection to each broker, opened on first use and dropped on any failure. Answers come
 * in order, so requests that wait for long deserve an instance of their own.
 */
public final class ConnectedPeers implements Peers {
  /** Where other brokers listen. */
  @FunctionalInterface
  public interface Directory {
    /** An unresolved address, or null if the broker is unknown. */
    @Nullable InetSocketAddress addressOf(int nodeId);
  }

  private record Line(InetSocketAddress address, CompletableFuture<BrokerConnection> connection) {
    boolean isBroken() {
      return connection.isCompletedExceptionally()
          || (connection.isDone() && !connection.join().isOpen());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // One that never opened needs no closing.
    void close() {
      connection.thenAccept(BrokerConnection::close);
    }
  }

  private final int ownId;
  private final Directory directory;
  private final Dialer dialer;
  private final Links links;
  private final Clock clock;

  /** Guarded by the monitor. */
  private final Map<Integer, Line> lines = new HashMap<>();

  public ConnectedPeers(int ownId, Directory directory, Dialer dialer, Links links, Clock clock) {
    this.ownId = ownId;
    this.directory = directory;
    this.dialer = dialer;
    this.links = links;
    this.clock = clock;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Every outcome ends in `answered`.
  public <T extends ApiMessage> CompletableFuture<T> send(
      int nodeId, ApiMessage request, int version, T response, long timeoutMs) {
    InetSocketAddress address = directory.addressOf(nodeId);
    if (address == null || !links.carries(ownId, nodeId)) {
      return CompletableFuture.failedFuture(unreachable(nodeId));
    }
    Line line = lineTo(nodeId, address);
    var answered = new CompletableFuture<T>();
    Clock.Timer deadline =
        clock.schedule(
            timeoutMs,
            () -> {
              drop(nodeId, line);
              answered.completeExceptionally(
                  new IOException("node " + nodeId + " gave no answer in " + timeoutMs + " ms"));
            });
    line.connection()
        .thenCompose(connection -> connection.send(request, version, response))
        .whenComplete(
            (answer, failure) -> {
              deadline.cancel();
              if (failure == null && links.carries(nodeId, ownId)) {
                answered.complete(answer);
              } else {
                drop(nodeId, line);
                answered.completeExceptionally(failure == null ? unreachable(nodeId) : failure);
              }
            });
    return answered;
  }

  private static IOException unreachable(int nodeId) {
    return new IOException("node " + nodeId + " cannot be reached");
  }

  private synchronized Line lineTo(int nodeId, InetSocketAddress address) {
    Line line = lines.get(nodeId);
    if (line == null || line.isBroken() || !line.address().equals(address)) {
      if (line != null) {
        line.close();
      }
      line =
          new Line(
              address,
              dialer.open(address.getHostString(), address.getPort(), "freshet-node-" + ownId));
      lines.put(nodeId, line);
    }
    return line;
  }

  private synchronized void drop(int nodeId, Line line) {
    lines.remove(nodeId, line);
    line.close();
  }
}
