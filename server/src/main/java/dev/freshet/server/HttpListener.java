package dev.freshet.server;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.HttpSettings.Site;
import dev.freshet.server.http.HttpServer;
import dev.freshet.server.network.NetworkServer;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.server.security.tls.LiveTls;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The port of {@code freshet.http.listener}. Unless it may move, it is bound early, so that a taken
 * one stops the start before anything is changed. The server behind it is loaded only when its
 * first client comes. The monitor guards that server.
 */
final class HttpListener implements AutoCloseable {
  /** As in {@code listener.name.http.ssl.keystore.location}. */
  static final String NAME = "HTTP";

  private final Site site;
  private final @Nullable LiveTls tls;
  private final ServerSocketChannel socket;
  private final Selector firstClient;
  private @Nullable Thread waiter;
  private @Nullable HttpServer server;

  private HttpListener(
      Site site, @Nullable LiveTls tls, ServerSocketChannel socket, Selector firstClient) {
    this.site = site;
    this.tls = tls;
    this.socket = socket;
    this.firstClient = firstClient;
  }

  static HttpListener bind(Site site, Logins logins) throws StartupException {
    LiveTls tls = site.tls() ? readStores(logins) : null;
    InetSocketAddress address =
        site.host().isEmpty()
            ? new InetSocketAddress(site.port())
            : new InetSocketAddress(site.host(), site.port());
    String refusal =
        "Cannot listen on " + NetworkServer.hostAndPort(site.host(), site.port()) + ": ";
    if (address.isUnresolved()) {
      throw new StartupException(
          refusal + "the host name is unknown. Correct it in freshet.http.listener.");
    }
    try {
      ServerSocketChannel socket = ServerSocketChannel.open();
      try {
        socket
            .setOption(StandardSocketOptions.SO_REUSEADDR, true)
            .bind(address)
            .configureBlocking(false);
        Selector firstClient = Selector.open();
        socket.register(firstClient, SelectionKey.OP_ACCEPT);
        return new HttpListener(site, tls, socket, firstClient);
      } catch (IOException e) {
        socket.close();
        throw e;
      }
    } catch (IOException e) {
      String reason = String.valueOf(e.getMessage());
      throw new StartupException(
          refusal
              + (reason.contains("in use")
                  ? "the port is in use. Stop the other process or set freshet.http.listener."
                  : reason
                      + ". Set freshet.http.listener to an address and port that this user may bind."),
          e);
    }
  }

  /** As {@link #bind}, but takes any free port if the site's is in use. */
  static HttpListener bindOrMove(Site site, Logins logins) throws StartupException {
    try {
      return bind(site, logins);
    } catch (StartupException e) {
      if (!(e.getCause() instanceof BindException)) {
        throw e;
      }
      HttpListener moved = bind(new Site(site.tls(), site.host(), 0), logins);
      LoggerFactory.getLogger(HttpListener.class)
          .info("Port {} is taken, so HTTP moves to {}", site.port(), moved.address().getPort());
      return moved;
    }
  }

  private static LiveTls readStores(Logins logins) throws StartupException {
    try {
      return logins.certificates().of(NAME);
    } catch (ConfigException e) {
      throw new StartupException(String.valueOf(e.getMessage()), e);
    }
  }

  @Nullable LiveTls tls() {
    return tls;
  }

  InetSocketAddress address() {
    return (InetSocketAddress) socket.socket().getLocalSocketAddress();
  }

  String url() {
    return site.scheme() + "://" + NetworkServer.hostAndPort(site.host(), address().getPort());
  }

  /** Until now, clients have waited in the backlog. */
  void serve(Supplier<HttpServer> newServer, Consumer<Throwable> onFatal) {
    waiter = new Thread(() -> awaitFirstClient(newServer, onFatal), "freshet-http-start");
    waiter.setUncaughtExceptionHandler((thread, cause) -> onFatal.accept(cause));
    waiter.start();
  }

  private void awaitFirstClient(Supplier<HttpServer> newServer, Consumer<Throwable> onFatal) {
    try {
      firstClient.select();
      synchronized (this) {
        if (firstClient.isOpen()) {
          firstClient.close();
          server = newServer.get();
          server.serve(socket);
        }
      }
    } catch (ClosedSelectorException stopped) {
      // No client came before the broker stopped.
    } catch (IOException e) {
      onFatal.accept(e);
    }
  }

  @Override
  public void close() throws IOException {
    synchronized (this) {
      firstClient.close();
      if (server != null) {
        server.close();
      }
      socket.close();
    }
    try {
      if (waiter != null) {
        waiter.join();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
