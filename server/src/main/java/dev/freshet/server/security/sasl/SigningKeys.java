package dev.freshet.server.security.sasl;

import static dev.freshet.server.config.ConfigException.printable;
import static dev.freshet.server.config.SaslSettings.JWKS_ENDPOINT_URL;
import static dev.freshet.server.config.SaslSettings.JWKS_REFRESH_MS;

import com.nimbusds.jose.jwk.JWKSet;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ListenerConfig;
import java.io.IOException;
import java.text.ParseException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The keys that an identity provider signs with. They are fetched at intervals and on demand, one
 * fetch at a time and at most one a second, whatever clients send. While the provider is away the
 * last keys stay in force. This object's lock guards the schedule.
 */
final class SigningKeys {
  private static final Logger LOG = LoggerFactory.getLogger(SigningKeys.class);
  private static final long MIN_PAUSE_MS = 1000;
  private static final long RETRY_MS = 10_000;

  private final Endpoint endpoint;
  private final LoginTools tools;
  private final long refreshMs;
  private volatile JWKSet keys = new JWKSet();
  private volatile boolean failing;

  private @Nullable CompletableFuture<JWKSet> fetch;
  private long quietUntilMs;

  /** A file is read at once. A provider may start later than the broker, which does not wait. */
  SigningKeys(ListenerConfig config, Map<String, String> jaasOptions, LoginTools tools)
      throws ConfigException {
    this.tools = tools;
    endpoint = new Endpoint(config, JWKS_ENDPOINT_URL, jaasOptions);
    refreshMs = endpoint.isFile() ? MIN_PAUSE_MS : config.get(JWKS_REFRESH_MS);
    quietUntilMs = tools.clock().monotonicMs();
    if (endpoint.isFile()) {
      try {
        keys = read();
      } catch (IOException e) {
        throw config.invalid(JWKS_ENDPOINT_URL, String.valueOf(e.getMessage()));
      }
    }
  }

  /** Fetches now, and from then on at intervals. */
  @SuppressWarnings("FutureReturnValueIgnored") // A fetch never fails.
  void keepFresh() {
    fetched()
        .thenRun(
            () ->
                tools
                    .clock()
                    .schedule(
                        failing ? Math.min(RETRY_MS, refreshMs) : refreshMs, this::keepFresh));
  }

  JWKSet current() {
    return keys;
  }

  /** The keys after the next fetch; the old ones if that fails. */
  synchronized CompletableFuture<JWKSet> fetched() {
    if (fetch != null) {
      return fetch;
    }
    var next = new CompletableFuture<JWKSet>();
    fetch = next;
    Runnable start = () -> tools.fetching().execute(() -> next.complete(fetchNow()));
    long waitMs = quietUntilMs - tools.clock().monotonicMs();
    if (waitMs > 0) {
      tools.clock().schedule(waitMs, start);
    } else {
      start.run();
    }
    return next;
  }

  private JWKSet fetchNow() {
    try {
      keys = read();
      if (failing) {
        LOG.info("The keys for OAUTHBEARER can be fetched from {} again", endpoint);
      }
      failing = false;
    } catch (IOException | RuntimeException e) {
      if (!failing) {
        LOG.warn(
            "Cannot fetch the keys for OAUTHBEARER from {}, and keeping the {} that are known: {}",
            endpoint,
            keys.size(),
            printable(e.toString()));
      }
      failing = true;
    }
    synchronized (this) {
      fetch = null;
      quietUntilMs = tools.clock().monotonicMs() + MIN_PAUSE_MS;
    }
    return keys;
  }

  private JWKSet read() throws IOException {
    try {
      return JWKSet.parse(endpoint.get()).toPublicJWKSet();
    } catch (ParseException e) {
      throw new IOException("it holds no JSON Web Key Set", e);
    }
  }
}
