package dev.freshet.server.quorum;

import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.RareLog;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.X509ExtendedTrustManager;
import org.apache.ratis.thirdparty.io.grpc.netty.GrpcSslContexts;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.ClientAuth;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslContext;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslContextBuilder;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslProvider;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Mutual TLS between nodes and controllers. A certificate is always required. */
public final class ControllerTls {
  /** Decides whether the holder of a trusted certificate may act as a node. It must not block. */
  public interface Gate {
    /** Why not, or null if it may. */
    @Nullable String refusal(SSLSession session);
  }

  private final SslContext server;
  private final SslContext client;
  private final Gate gate;
  private final RareLog log;

  public ControllerTls(
      KeyManager keys,
      X509ExtendedTrustManager trust,
      boolean verifiesHostNames,
      Gate gate,
      Clock clock)
      throws SSLException {
    this.gate = gate;
    log = new RareLog(LoggerFactory.getLogger(ControllerTls.class), clock);
    var checks = new Checks(trust, verifiesHostNames, log);
    server = build(SslContextBuilder.forServer(keys).clientAuth(ClientAuth.REQUIRE), checks);
    client = build(SslContextBuilder.forClient().keyManager(keys), checks);
  }

  private static SslContext build(SslContextBuilder builder, Checks checks) throws SSLException {
    return GrpcSslContexts.configure(builder.trustManager(checks), SslProvider.JDK).build();
  }

  SslContext forServer() {
    return server;
  }

  SslContext forClient() {
    return client;
  }

  @Nullable String refusal(@Nullable SSLSession session) {
    String refusal = session == null ? "the connection has no TLS" : gate.refusal(session);
    if (refusal != null) {
      log.warn("Refused a call to the controller listener: " + refusal);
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
