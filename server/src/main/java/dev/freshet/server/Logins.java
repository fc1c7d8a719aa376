package dev.freshet.server;

import dev.freshet.server.client.ClientSecurity;
import dev.freshet.server.config.AdmissionSettings;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.Listener;
import dev.freshet.server.config.ListenerConfig;
import dev.freshet.server.config.SaslSettings;
import dev.freshet.server.config.SecurityProtocol;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.ScramRules;
import dev.freshet.server.network.ListenerSecurity;
import dev.freshet.server.network.NetworkServer;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.RareLog;
import dev.freshet.server.runtime.SerialExecutor;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.server.runtime.WorkerPool;
import dev.freshet.server.security.sasl.Credentials;
import dev.freshet.server.security.sasl.FirstUsers;
import dev.freshet.server.security.sasl.LoginTools;
import dev.freshet.server.security.sasl.SaslListener;
import dev.freshet.server.security.sasl.ScramCredential;
import dev.freshet.server.security.tls.Certificates;
import dev.freshet.server.security.tls.LiveTls;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Wires TLS, SASL and the limits per address into a broker. Its pools start no thread, and nothing
 * of TLS or SASL is loaded, until a listener needs it.
 */
final class Logins implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Logins.class);
  private static final int FETCH_THREADS = 4;
  private static final int LOGGED_FAILURES_PER_SECOND = 20;

  private final NetworkServer network;
  private final Clock clock;
  private final RandomGenerator random;
  private final WorkerPool computing;
  private final WorkerPool fetching;
  private final RareLog failures;
  private final List<ListenerSecurity> secured = new ArrayList<>();
  private volatile BrokerConfig config;
  private volatile @Nullable Certificates certificates;
  private @Nullable Controller controller;
  private List<ScramCredential> firstUsers = List.of();

  Logins(
      BrokerConfig config,
      NetworkServer network,
      Clock clock,
      RandomGenerator random,
      Consumer<Throwable> onFatal) {
    this.config = config;
    this.network = network;
    this.clock = clock;
    this.random = random;
    computing =
        new WorkerPool("freshet-login", Runtime.getRuntime().availableProcessors(), onFatal);
    fetching = new WorkerPool("freshet-keys", FETCH_THREADS, onFatal);
    failures = new RareLog(LOG, clock, LOGGED_FAILURES_PER_SECOND);
  }

  synchronized Certificates certificates() {
    if (certificates == null) {
      certificates = new Certificates(config, clock, fetching);
    }
    return certificates;
  }

  /**
   * Secures the listeners, with the stores that the metadata names if it names any, and follows
   * later changes. It writes nothing.
   */
  void secure(Controller metadata) throws StartupException {
    controller = metadata;
    config = metadata.image().brokerConfig();
    applyConfig();
    try {
      String users = config.get(AdmissionSettings.SCRAM_FIRST_USERS).orElse(null);
      firstUsers = users == null ? List.of() : FirstUsers.parse(users, random);
      for (Listener listener : config.listeners()) {
        ListenerConfig own = config.ofListener(listener.name());
        if (own.protocol() != SecurityProtocol.PLAINTEXT) {
          network.secure(listener.name(), securityOf(own));
        }
      }
    } catch (ConfigException e) {
      throw refusal(e);
    }
    Executor inOrder = new SerialExecutor(fetching);
    metadata.subscribe(
        (next, changed, deleted) -> {
          BrokerConfig latest = next.brokerConfig();
          if (latest != config) {
            config = latest;
            inOrder.execute(this::applyConfig);
          }
        });
  }

  /** Once the metadata can be written, and before another broker may try to log in. */
  void createFirstUsers() throws StartupException {
    if (firstUsers.isEmpty()) {
      return;
    }
    try {
      if (Objects.requireNonNull(controller)
          .decide(decision -> ScramRules.setFirst(decision, firstUsers, random))
          .join()) {
        LOG.info("Created the SCRAM users of {}", AdmissionSettings.SCRAM_FIRST_USERS);
      }
    } catch (CompletionException e) {
      throw new StartupException("Cannot store the first SCRAM users: " + e.getCause() + ".", e);
    }
  }

  /**
   * Checks what comes over HTTP against the SASL listeners that a client with this TLS, or none,
   * would get through to. Only after {@link #secure}.
   */
  Credentials credentials(@Nullable SSLSession client) {
    List<SaslListener> saslListeners = new ArrayList<>();
    for (ListenerSecurity listener : secured) {
      LiveTls tls = listener.tls();
      if (listener.sasl() != null && (tls == null || tls.current().isSatisfiedBy(client))) {
        saslListeners.add(listener.sasl());
      }
    }
    long delayMs = config.ofListener("HTTP").get(SaslSettings.FAILED_AUTHENTICATION_DELAY_MS);
    return new Credentials(saslListeners, tools(), delayMs);
  }

  /** How this broker dials the others. */
  ClientSecurity betweenBrokers() throws StartupException {
    ListenerConfig listener = config.ofListener(config.cluster().interBrokerListener());
    try {
      return ClientSecurity.betweenBrokers(listener, tlsOf(listener), fetching);
    } catch (ConfigException e) {
      throw refusal(e);
    }
  }

  /** Fails if a listener could not take up the TLS stores of would-be settings. */
  void checkStores(BrokerConfig next) throws ConfigException {
    certificates().check(next);
  }

  private void applyConfig() {
    Certificates inUse = certificates;
    if (inUse != null) {
      inUse.reconfigure(config);
    }
    network.limitAddresses(config);
  }

  private ListenerSecurity securityOf(ListenerConfig listener) throws ConfigException {
    LiveTls tls = tlsOf(listener);
    SaslListener sasl = listener.protocol().usesSasl() ? new SaslListener(listener, tools()) : null;
    var security =
        new ListenerSecurity(
            tls, sasl, listener.get(SaslSettings.LOGIN_TIMEOUT_MS), computing, failures);
    secured.add(security);
    return security;
  }

  private @Nullable LiveTls tlsOf(ListenerConfig listener) throws ConfigException {
    return listener.protocol().usesTls() ? certificates().of(listener.name()) : null;
  }

  private LoginTools tools() {
    Controller metadata = Objects.requireNonNull(controller);
    return new LoginTools(
        () -> metadata.image().scramUsers(), clock, random, computing, fetching, failures);
  }

  private static StartupException refusal(ConfigException cause) {
    return new StartupException(String.valueOf(cause.getMessage()), cause);
  }

  @Override
  public void close() {
    computing.close();
    fetching.close();
  }
}
