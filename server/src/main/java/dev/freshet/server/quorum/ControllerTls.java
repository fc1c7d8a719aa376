package dev.freshet.server.quorum;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ListenerConfig;
import dev.freshet.server.config.SslSettings;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.RareLog;
import dev.freshet.server.security.tls.LiveTls;
import dev.freshet.server.security.tls.TlsSettings;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.function.BiPredicate;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.X509ExtendedTrustManager;
import org.apache.ratis.thirdparty.io.grpc.Attributes;
import org.apache.ratis.thirdparty.io.grpc.Grpc;
import org.apache.ratis.thirdparty.io.grpc.ServerTransportFilter;
import org.apache.ratis.thirdparty.io.grpc.netty.GrpcSslContexts;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.ClientAuth;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslContext;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslContextBuilder;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslProvider;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Mutual TLS between nodes and controllers. A certificate is always required, and with an
 * authorizer its holder must be allowed to act for the cluster.
 */
public final class ControllerTls {
  /** The user of a connection, or why it has none. */
  private record Holder(String principal, InetAddress address, @Nullable String fault) {}

  private static final Attributes.Key<Holder> HOLDER = Attributes.Key.create("holder");

  private final LiveTls tls;
  private final BiPredicate<String, InetAddress> admits;
  private final RareLog log;
  private final SslContext server;
  private final SslContext client;

  /** {@code admits} says whether a principal at an address may act as a node. It must not block. */
  public ControllerTls(
      ListenerConfig config, LiveTls tls, BiPredicate<String, InetAddress> admits, Clock clock)
      throws ConfigException {
    if (config.get(SslSettings.TRUSTSTORE_LOCATION).isEmpty()
        && config.get(SslSettings.TRUSTSTORE_CERTIFICATES).isEmpty()) {
      throw config.invalid(
          SslSettings.TRUSTSTORE_LOCATION,
          "without one, any public certificate would pass for a controller's. Give a store with"
              + " the authority of the cluster's nodes");
    }
    this.tls = tls;
    this.admits = admits;
    log = new RareLog(LoggerFactory.getLogger(ControllerTls.class), clock);
    var checks = new Checks(tls.trustManager(), tls.current().verifiesHostNames(), log);
    server =
        build(
            SslContextBuilder.forServer(tls.keyManager())
                .clientAuth(ClientAuth.REQUIRE)
                .trustManager(checks),
            config);
    client =
        build(
            SslContextBuilder.forClient().keyManager(tls.keyManager()).trustManager(checks),
            config);
  }

  private static SslContext build(SslContextBuilder builder, ListenerConfig config)
      throws ConfigException {
    GrpcSslContexts.configure(builder, SslProvider.JDK);
    if (!config.get(SslSettings.ENABLED_PROTOCOLS).isEmpty()) {
      builder.protocols(config.get(SslSettings.ENABLED_PROTOCOLS));
    }
    if (!config.get(SslSettings.CIPHER_SUITES).isEmpty()) {
      builder.ciphers(config.get(SslSettings.CIPHER_SUITES));
    }
    try {
      return builder.build();
    } catch (SSLException e) {
      throw new ConfigException("Cannot set up TLS for the controllers: " + e.getMessage() + ".");
    }
  }

  SslContext forServer() {
    return server;
  }

  SslContext forClient() {
    return client;
  }

  PlaintextWatch plaintextWatch() {
    return new PlaintextWatch(log);
  }

  /** Names the user of each connection once, when its handshake is done. */
  ServerTransportFilter identifier() {
    return new ServerTransportFilter() {
      @Override
      public Attributes transportReady(Attributes connection) {
        return connection.toBuilder().set(HOLDER, holderOf(connection)).build();
      }
    };
  }

  private Holder holderOf(Attributes connection) {
    var remote =
        (InetSocketAddress) requireNonNull(connection.get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR));
    SSLSession session = requireNonNull(connection.get(Grpc.TRANSPORT_ATTR_SSL_SESSION));
    try {
      String principal = tls.current().principalOf(session, TlsSettings.ClientAuth.REQUIRED);
      return new Holder(principal, remote.getAddress(), null);
    } catch (SSLException e) {
      return new Holder("", remote.getAddress(), String.valueOf(e.getMessage()));
    }
  }

  /** Why a call on a connection gets no answer, by the ACLs of this moment; null if it gets one. */
  @Nullable String refusal(Attributes connection) {
    Holder holder = requireNonNull(connection.get(HOLDER));
    String refusal = holder.fault();
    if (refusal == null && !admits.test(holder.principal(), holder.address())) {
      refusal =
          holder.principal()
              + " may not act for the cluster. If it is a node, add it to super.users";
    }
    if (refusal != null) {
      log.warn(
          "The controller listener refused " + holder.address().getHostAddress() + ": " + refusal);
    }
    return refusal;
  }

  /** Logs what gRPC would hide, and lets host names go unchecked, which it would not. */
  private static final class Checks extends X509ExtendedTrustManager {
    private final X509ExtendedTrustManager trust;
    private final boolean verifiesHostNames;
    private final RareLog log;

    Checks(X509ExtendedTrustManager trust, boolean verifiesHostNames, RareLog log) {
      this.trust = trust;
      this.verifiesHostNames = verifiesHostNames;
      this.log = log;
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine)
        throws CertificateException {
      try {
        trust.checkClientTrusted(chain, type, engine);
      } catch (CertificateException e) {
        log.warn(
            "The controller listener refused the certificate of %s: %s"
                .formatted(chain[0].getSubjectX500Principal(), e.getMessage()));
        throw e;
      }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
        throws CertificateException {
      if (verifiesHostNames) {
        trust.checkServerTrusted(chain, type, engine);
      } else {
        trust.checkServerTrusted(chain, type);
      }
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket)
        throws CertificateException {
      trust.checkClientTrusted(chain, type, socket);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket)
        throws CertificateException {
      trust.checkServerTrusted(chain, type, socket);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      trust.checkClientTrusted(chain, type);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      trust.checkServerTrusted(chain, type);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return trust.getAcceptedIssuers();
    }
  }
}
