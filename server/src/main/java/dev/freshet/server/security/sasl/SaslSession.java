package dev.freshet.server.security.sasl;

import static dev.freshet.server.config.ConfigException.printable;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.runtime.Clock;
import dev.freshet.server.security.sasl.Login.Accepted;
import dev.freshet.server.security.sasl.Login.Challenge;
import dev.freshet.server.security.sasl.Login.Refused;
import dev.freshet.server.security.sasl.Login.Step;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * How far one connection is with its login, and so which requests it may send. The connection's
 * event loop owns it, and starts no request before the last one's answer is ready.
 */
public final class SaslSession {
  public static final int HANDSHAKE_KEY = 17;
  public static final int AUTHENTICATE_KEY = 36;

  private static final int API_VERSIONS_KEY = 18;

  /** Ten years. Java clients count a session in nanoseconds, and overflow on a far longer one. */
  private static final long MAX_LIFETIME_MS = 10L * 365 * 24 * 60 * 60 * 1000;

  private enum Phase {
    BEFORE_HANDSHAKE,
    EXCHANGING_TOKENS,
    LOGGED_IN,
    FAILED
  }

  private final SaslListener listener;
  private final Rebuff rebuff;
  private final Clock clock;
  private final Executor loop;

  private Phase phase = Phase.BEFORE_HANDSHAKE;
  private String mechanism = "";
  private boolean bareTokens;
  private @Nullable Login login;
  private @Nullable String principal;
  private boolean expires;
  private long expiresAtMs;

  /** Set while the client owes the acknowledgement of a refused bearer token. */
  private boolean tokenWasRefused;

  SaslSession(SaslListener listener, Rebuff rebuff, Clock clock, Executor loop) {
    this.listener = listener;
    this.rebuff = rebuff;
    this.clock = clock;
    this.loop = loop;
  }

  /** In Kafka's form; null before the first login. It never changes afterwards. */
  public @Nullable String principal() {
    return principal;
  }

  /** Whether the connection must close once its last answer is sent. */
  public boolean hasFailed() {
    return phase == Phase.FAILED;
  }

  /**
   * Whether the next frame is a token with no header, as it is after version 0 of the handshake.
   */
  public boolean awaitsBareToken() {
    return phase == Phase.EXCHANGING_TOKENS && bareTokens;
  }

  /** The largest frame that may come next, as far as the login is concerned. */
  public int maxFrameBytes() {
    return phase == Phase.LOGGED_IN ? Integer.MAX_VALUE : listener.maxFrameBytes();
  }

  /** Why a request must close the connection instead of being served, or null. */
  public @Nullable String whyNot(int apiKey) {
    return switch (phase) {
      case LOGGED_IN ->
          apiKey != HANDSHAKE_KEY && expires && clock.monotonicMs() >= expiresAtMs
              ? "the login of " + printable(requireNonNull(principal)) + " has expired"
              : null;
      case BEFORE_HANDSHAKE ->
          apiKey == HANDSHAKE_KEY || apiKey == API_VERSIONS_KEY
              ? null
              : "it sent a request (API key " + apiKey + ") without logging in with SASL";
      case EXCHANGING_TOKENS ->
          apiKey == AUTHENTICATE_KEY
              ? null
              : "it sent a request (API key " + apiKey + ") in the middle of its login";
      case FAILED -> "its login has failed";
    };
  }

  public CompletableFuture<SaslHandshakeResponseData> handshake(String asked, short version) {
    var answer = new SaslHandshakeResponseData().setMechanisms(listener.mechanisms());
    if (phase == Phase.LOGGED_IN && !expires) {
      return completedFuture(
          answer.setErrorCode(Errors.ILLEGAL_SASL_STATE.code()).setMechanisms(List.of()));
    }
    List<String> allowed = principal == null ? listener.mechanisms() : List.of(mechanism);
    if (!allowed.contains(asked)) {
      String what = asked.equals("GSSAPI") ? "Kerberos (GSSAPI)" : printable(asked);
      return fail(
          "the client asks for " + what + ", and may use only " + String.join(", ", allowed),
          answer.setErrorCode(Errors.UNSUPPORTED_SASL_MECHANISM.code()).setMechanisms(allowed));
    }
    phase = Phase.EXCHANGING_TOKENS;
    mechanism = asked;
    bareTokens = version == 0;
    login = listener.begin(asked);
    return completedFuture(answer);
  }

  public CompletableFuture<SaslAuthenticateResponseData> authenticate(byte[] token) {
    if (phase != Phase.EXCHANGING_TOKENS) {
      return completedFuture(error(Errors.ILLEGAL_SASL_STATE, "The connection is logged in."));
    }
    if (tokenWasRefused) {
      phase = Phase.FAILED;
      return completedFuture(error(Errors.SASL_AUTHENTICATION_FAILED, TokenVerifier.INVALID_TOKEN));
    }
    return requireNonNull(login).next(new String(token, UTF_8)).thenComposeAsync(this::take, loop);
  }

  private CompletableFuture<SaslAuthenticateResponseData> take(Step step) {
    if (step instanceof Challenge challenge) {
      return completedFuture(withToken(challenge.token()));
    }
    if (step instanceof Accepted accepted) {
      return admit(accepted);
    }
    Refused refused = (Refused) step;
    String cause = refused.cause() + " (" + mechanism + ")";
    if (refused.told().equals(TokenVerifier.INVALID_TOKEN)) {
      tokenWasRefused = true; // RFC 7628 has the error go out as a challenge first.
      return rebuff.deliver(cause, withToken(refused.told()));
    }
    return fail(cause, error(Errors.SASL_AUTHENTICATION_FAILED, refused.told()));
  }

  private CompletableFuture<SaslAuthenticateResponseData> admit(Accepted accepted) {
    String proved = "User:" + accepted.user();
    if (principal != null && !principal.equals(proved)) {
      String change = "from " + printable(principal) + " to " + printable(proved);
      return take(Refused.openly("a connection cannot change its user " + change));
    }
    long maxMs = listener.maxSessionMs(mechanism);
    long validMs = maxMs > 0 ? Math.min(maxMs, accepted.validMs()) : accepted.validMs();
    expires = validMs != Accepted.FOR_EVER;
    long lifetimeMs = expires ? Math.min(validMs, MAX_LIFETIME_MS) : 0;
    expiresAtMs = clock.monotonicMs() + lifetimeMs;
    principal = proved;
    phase = Phase.LOGGED_IN;
    login = null;
    return completedFuture(withToken(accepted.token()).setSessionLifetimeMs(lifetimeMs));
  }

  private <T> CompletableFuture<T> fail(String cause, T answer) {
    phase = Phase.FAILED;
    return rebuff.deliver(cause, answer);
  }

  private static SaslAuthenticateResponseData withToken(String token) {
    return new SaslAuthenticateResponseData()
        .setErrorMessage(null)
        .setAuthBytes(token.getBytes(UTF_8));
  }

  private static SaslAuthenticateResponseData error(Errors error, String message) {
    return new SaslAuthenticateResponseData().setErrorCode(error.code()).setErrorMessage(message);
  }
}
