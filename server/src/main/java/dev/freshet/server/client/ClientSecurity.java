package dev.freshet.server.client;

import static dev.freshet.server.config.SaslSettings.ENABLED_MECHANISMS;
import static dev.freshet.server.config.SaslSettings.INTER_BROKER_MECHANISM;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ListenerConfig;
import dev.freshet.server.security.sasl.SaslClient;
import dev.freshet.server.security.tls.HandshakeFaults;
import dev.freshet.server.security.tls.LiveTls;
import dev.freshet.server.security.tls.TlsSettings;
import io.netty.channel.Channel;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The TLS and the login with which a client opens its connections. Safe for any thread. */
public final class ClientSecurity {
  public static final ClientSecurity NONE = new ClientSecurity(null, null, null);

  private final @Nullable Supplier<TlsSettings> tls;
  private final @Nullable SaslClient sasl;

  /** For the slow steps of a login. A tool has none, and uses its own event loop. */
  private final @Nullable Executor worker;

  private ClientSecurity(
      @Nullable Supplier<TlsSettings> tls, @Nullable SaslClient sasl, @Nullable Executor worker) {
    this.tls = tls;
    this.sasl = sasl;
    this.worker = worker;
  }

  /** As the properties of a Kafka client ask. It reads the files that they name. */
  public static ClientSecurity ofProperties(Map<String, String> properties) throws ConfigException {
    ListenerConfig config = ListenerConfig.ofClient(properties);
    TlsSettings settings = config.protocol().usesTls() ? TlsSettings.forClient(config) : null;
    String mechanism = properties.getOrDefault("sasl.mechanism", "GSSAPI").strip();
    return new ClientSecurity(
        settings == null ? null : () -> settings,
        config.protocol().usesSasl() ? new SaslClient(config, mechanism) : null,
        null);
  }

  /**
   * For a tool that has a broker's file and asks that broker for its API versions, which needs no
   * login. It shows the listener's certificate, and accepts that one at any address.
   */
  public static ClientSecurity toProbe(ListenerConfig listener) throws ConfigException {
    if (!listener.protocol().usesTls()) {
      return NONE;
    }
    TlsSettings settings = TlsSettings.forOwnListener(listener);
    return new ClientSecurity(() -> settings, null, null);
  }

  /** How a broker dials the others: with its inter-broker listener's current stores, if any. */
  public static ClientSecurity betweenBrokers(
      ListenerConfig listener, @Nullable LiveTls stores, Executor worker) throws ConfigException {
    return new ClientSecurity(
        stores == null ? null : stores::current, brokersLogin(listener), worker);
  }

  private static @Nullable SaslClient brokersLogin(ListenerConfig listener) throws ConfigException {
    if (!listener.protocol().usesSasl()) {
      return null;
    }
    String mechanism = listener.get(INTER_BROKER_MECHANISM);
    if (!listener.get(ENABLED_MECHANISMS).contains(mechanism)) {
      throw listener.invalid(
          INTER_BROKER_MECHANISM,
          "use a mechanism that the listener "
              + ConfigException.printable(listener.name())
              + " offers: "
              + String.join(", ", listener.get(ENABLED_MECHANISMS)));
    }
    return new SaslClient(listener, mechanism);
  }

  /** Secures a channel that has just connected. Call it on the channel's event loop. */
  CompletableFuture<Channel> secure(Channel channel, InetSocketAddress address) {
    CompletableFuture<Channel> ready =
        tls == null ? completedFuture(channel) : handshake(channel, tls.get(), address);
    if (sasl == null) {
      return ready;
    }
    var login = new LoginKeeper(sasl, worker == null ? channel.eventLoop() : worker);
    channel.pipeline().addLast(login);
    return ready.thenCompose(secured -> login.logIn()).thenApply(done -> channel);
  }

  private static CompletableFuture<Channel> handshake(
      Channel channel, TlsSettings settings, InetSocketAddress address) {
    var handler =
        new SslHandler(settings.newClientEngine(address.getHostString(), address.getPort()));
    handler.setHandshakeTimeoutMillis(0); // Deadlines are the caller's.
    var finished = new CompletableFuture<Channel>();
    handler
        .handshakeFuture()
        .addListener(
            outcome -> {
              if (outcome.isSuccess()) {
                finished.complete(channel);
              } else {
                finished.completeExceptionally(tlsFailure(outcome.cause()));
              }
            });
    channel.pipeline().addFirst(handler);
    return finished;
  }

  static IOException tlsFailure(Throwable cause) {
    return new IOException(
        cause instanceof ClosedChannelException || cause instanceof NotSslRecordException
            ? "TLS failed: the listener closed the connection, as one without TLS does"
            : "TLS failed: " + HandshakeFaults.describe(cause, "the broker"),
        cause);
  }
}
