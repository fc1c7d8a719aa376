package dev.freshet.server.security.tls;

import static dev.freshet.server.config.SaslSettings.PRINCIPAL_BUILDER_CLASS;
import static dev.freshet.server.config.SslSettings.CIPHER_SUITES;
import static dev.freshet.server.config.SslSettings.ENABLED_PROTOCOLS;
import static dev.freshet.server.config.SslSettings.ENDPOINT_IDENTIFICATION_ALGORITHM;
import static dev.freshet.server.config.SslSettings.ENGINE_FACTORY_CLASS;
import static dev.freshet.server.config.SslSettings.KEYSTORE_LOCATION;
import static dev.freshet.server.config.SslSettings.PRINCIPAL_MAPPING_RULES;
import static dev.freshet.server.config.SslSettings.PROTOCOL;
import static dev.freshet.server.config.SslSettings.PROVIDER;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ListenerConfig;
import dev.freshet.server.config.Setting;
import dev.freshet.server.config.SslSettings;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.NoSuchProviderException;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * TLS as one listener or client has it set, with the stores as they were at one moment. Immutable.
 *
 * <p>Certificates are judged by the machine's time, as the JDK and every peer judge them.
 */
public final class TlsSettings {
  public static final String ANONYMOUS = "User:ANONYMOUS";

  /** Whether a client must show a certificate, may, or is not asked. */
  public enum ClientAuth {
    REQUIRED,
    REQUESTED,
    NONE
  }

  private final KeyMaterial keyMaterial;
  private final SSLContext context;
  private final String[] protocols;
  private final String[] cipherSuites;
  private final ClientAuth clientAuth;
  private final String hostNameCheck;
  private final PrincipalRules principalRules;

  private TlsSettings(ListenerConfig config, KeyMaterial keyMaterial, String hostNameCheck)
      throws ConfigException {
    config.requireBuiltIn(ENGINE_FACTORY_CLASS, "DefaultSslEngineFactory");
    this.keyMaterial = keyMaterial;
    context = newContext(config, keyMaterial);
    SSLParameters known = context.getSupportedSSLParameters();
    protocols = among(known.getProtocols(), config, ENABLED_PROTOCOLS);
    cipherSuites = among(known.getCipherSuites(), config, CIPHER_SUITES);
    clientAuth = ClientAuth.valueOf(config.clientAuth().toUpperCase(Locale.ROOT));
    this.hostNameCheck = hostNameCheck;
    try {
      principalRules = new PrincipalRules(config.get(PRINCIPAL_MAPPING_RULES));
    } catch (IllegalArgumentException e) {
      throw config.invalid(PRINCIPAL_MAPPING_RULES, String.valueOf(e.getMessage()));
    }
  }

  /** Reads a listener's stores, blocking. It must have a key, and say whom it trusts if it asks. */
  static TlsSettings forServer(ListenerConfig config) throws ConfigException {
    config.requireBuiltIn(PRINCIPAL_BUILDER_CLASS, "DefaultKafkaPrincipalBuilder");
    TlsSettings settings = forClient(config);
    if (settings.keyMaterial.ownCertificates().isEmpty()) {
      throw new ConfigException(
          "The listener "
              + ConfigException.printable(config.name())
              + " uses TLS and has no key. Set "
              + KEYSTORE_LOCATION
              + " or "
              + config.ownKeyOf(KEYSTORE_LOCATION)
              + ".");
    }
    if (settings.clientAuth != ClientAuth.NONE
        && config.get(new Stores(config).trustSource()).isEmpty()) {
      throw new ConfigException(
          "The listener "
              + ConfigException.printable(config.name())
              + " asks for client certificates and has no trust store, so any public authority"
              + " could let a client in. Set "
              + config.ownKeyOf(SslSettings.TRUSTSTORE_LOCATION)
              + " to a file with your own authority, or, to trust the public ones, to "
              + Path.of(System.getProperty("java.home"), "lib", "security", "cacerts")
              + ".");
    }
    return settings;
  }

  /** Reads a client's stores, blocking. */
  public static TlsSettings forClient(ListenerConfig config) throws ConfigException {
    return new TlsSettings(
        config, KeyMaterial.load(config), config.get(ENDPOINT_IDENTIFICATION_ALGORITHM));
  }

  /** For a tool that dials a listener whose settings it has, by whatever address. */
  public static TlsSettings forOwnListener(ListenerConfig config) throws ConfigException {
    return new TlsSettings(config, KeyMaterial.load(config).alsoTrustingItself(config), "");
  }

  public KeyMaterial keyMaterial() {
    return keyMaterial;
  }

  public boolean verifiesHostNames() {
    return !hostNameCheck.isEmpty();
  }

  /** For HTTPS requests that should trust what these settings trust. */
  public SSLSocketFactory socketFactory() {
    return context.getSocketFactory();
  }

  public SSLEngine newServerEngine() {
    SSLEngine engine = context.createSSLEngine();
    engine.setUseClientMode(false);
    if (clientAuth == ClientAuth.REQUIRED) {
      engine.setNeedClientAuth(true);
    } else if (clientAuth == ClientAuth.REQUESTED) {
      engine.setWantClientAuth(true);
    }
    return restricted(engine);
  }

  /** An engine that accepts only a certificate for {@code host}, unless that check is off. */
  public SSLEngine newClientEngine(String host, int port) {
    SSLEngine engine = context.createSSLEngine(host, port);
    engine.setUseClientMode(true);
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm(hostNameCheck);
    engine.setSSLParameters(parameters);
    return restricted(engine);
  }

  /**
   * Checks the client of a finished handshake, and gives its certificate if it showed one. The
   * handshake alone is not enough: the JDK checks nothing when a session is resumed, which may have
   * begun on another listener or under an older trust store, and it lets a certificate that is
   * itself in the trust store outlive its expiry.
   */
  public Optional<X509Certificate> verifiedClientOf(SSLSession session)
      throws SSLPeerUnverifiedException {
    return verifiedClientOf(session, clientAuth);
  }

  private Optional<X509Certificate> verifiedClientOf(SSLSession session, ClientAuth need)
      throws SSLPeerUnverifiedException {
    if (need == ClientAuth.NONE) {
      return Optional.empty();
    }
    Certificate[] shown;
    try {
      shown = session.getPeerCertificates();
    } catch (SSLPeerUnverifiedException none) {
      if (need == ClientAuth.REQUIRED) {
        throw new SSLPeerUnverifiedException(HandshakeFaults.NO_CERTIFICATE);
      }
      return Optional.empty();
    }
    X509Certificate[] chain = Arrays.copyOf(shown, shown.length, X509Certificate[].class);
    String fault = Subjects.whyInvalidAt(chain[0], System.currentTimeMillis());
    if (fault != null) {
      throw new SSLPeerUnverifiedException(fault);
    }
    try {
      keyMaterial.trustManager().checkClientTrusted(chain, chain[0].getPublicKey().getAlgorithm());
    } catch (CertificateException e) {
      throw new SSLPeerUnverifiedException(HandshakeFaults.describe(e, "the client"));
    }
    return Optional.of(chain[0]);
  }

  /** Whether a client, which may have no TLS, has a good certificate if it needs one. */
  public boolean isSatisfiedBy(@Nullable SSLSession session) {
    try {
      return clientAuth != ClientAuth.REQUIRED
          || (session != null && verifiedClientOf(session).isPresent());
    } catch (SSLPeerUnverifiedException e) {
      return false;
    }
  }

  /** Checks the client of a finished handshake, and gives its user in Kafka's form. */
  public String principalOf(SSLSession session) throws SSLPeerUnverifiedException {
    return principalOf(session, clientAuth);
  }

  /** As {@link #principalOf(SSLSession)}, whatever {@code ssl.client.auth} says. */
  public String principalOf(SSLSession session, ClientAuth need) throws SSLPeerUnverifiedException {
    X509Certificate certificate = verifiedClientOf(session, need).orElse(null);
    if (certificate == null) {
      return ANONYMOUS;
    }
    String user = principalRules.userOf(certificate.getSubjectX500Principal().getName());
    if (user == null) {
      throw new SSLPeerUnverifiedException(
          "no rule of " + PRINCIPAL_MAPPING_RULES + " matches " + Subjects.shown(certificate));
    }
    return "User:" + user;
  }

  private SSLEngine restricted(SSLEngine engine) {
    if (protocols.length > 0) {
      engine.setEnabledProtocols(protocols);
    }
    if (cipherSuites.length > 0) {
      engine.setEnabledCipherSuites(cipherSuites);
    }
    return engine;
  }

  private static SSLContext newContext(ListenerConfig config, KeyMaterial material)
      throws ConfigException {
    String provider = config.get(PROVIDER).orElse(null);
    try {
      SSLContext context =
          provider == null
              ? SSLContext.getInstance(config.get(PROTOCOL))
              : SSLContext.getInstance(config.get(PROTOCOL), provider);
      context.init(
          material.keyManagers().getKeyManagers(),
          material.trustManagers().getTrustManagers(),
          null);
      return context;
    } catch (NoSuchProviderException e) {
      throw config.invalid(PROVIDER, "this JVM has no such provider");
    } catch (GeneralSecurityException e) {
      throw config.invalid(PROTOCOL, "use TLSv1.3");
    }
  }

  private static String[] among(
      String[] known, ListenerConfig config, Setting<List<String>> setting) throws ConfigException {
    for (String name : config.get(setting)) {
      if (!List.of(known).contains(name)) {
        throw config.invalid(setting, "this JVM does not know " + ConfigException.printable(name));
      }
    }
    return config.get(setting).toArray(new String[0]);
  }
}
