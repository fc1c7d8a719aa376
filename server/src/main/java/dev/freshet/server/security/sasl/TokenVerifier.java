package dev.freshet.server.security.sasl;

import static dev.freshet.server.config.ConfigException.printable;
import static dev.freshet.server.config.SaslSettings.ALLOW_UNVERIFIED_AUDIENCE;
import static dev.freshet.server.config.SaslSettings.ALLOW_UNVERIFIED_ISSUER;
import static dev.freshet.server.config.SaslSettings.CLOCK_SKEW_SECONDS;
import static dev.freshet.server.config.SaslSettings.EXPECTED_AUDIENCE;
import static dev.freshet.server.config.SaslSettings.EXPECTED_ISSUER;
import static dev.freshet.server.config.SaslSettings.JWKS_ENDPOINT_URL;
import static dev.freshet.server.config.SaslSettings.SUB_CLAIM_NAME;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.ImmutableJWKSet;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.jwt.proc.BadJWTException;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ListenerConfig;
import dev.freshet.server.security.sasl.Login.Accepted;
import dev.freshet.server.security.sasl.Login.Refused;
import dev.freshet.server.security.sasl.Login.Step;
import java.text.ParseException;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Checks a JWT's signature, issuer, audience and times. Safe for any thread. */
@SuppressWarnings("JavaUtilDate") // The library's type for times.
final class TokenVerifier {
  /** All that a client is told, in the form of RFC 7628. */
  static final String INVALID_TOKEN = "{\"status\":\"invalid_token\"}";

  private static final Refused NOT_SIGNED_BY_A_KNOWN_KEY =
      refusal("no RSA or EC key of the JWKS fits the token's signature");

  private static final Refused TOO_MANY = refusal("too many tokens are waiting to be checked");

  /** Senders can leave without their tokens, so the limit on connections does not bound those. */
  static final int ROOM_BYTES = 32 << 20;

  private static final int BYTES_PER_CHECK = 1024;

  // Apart, so that forged tokens which wait for a fetch do not keep out the good ones.
  private final Semaphore roomToCheck = new Semaphore(ROOM_BYTES);
  private final Semaphore roomToWait = new Semaphore(ROOM_BYTES);

  private final LoginTools tools;
  private final SigningKeys keys;
  private final DefaultJWTClaimsVerifier<SecurityContext> claimRules;
  private final String userClaim;

  TokenVerifier(ListenerConfig listener, LoginTools tools) throws ConfigException {
    ListenerConfig config = listener.forMechanism(BearerLogin.MECHANISM);
    if (config.get(JWKS_ENDPOINT_URL).isEmpty()) {
      throw config.invalid(
          JWKS_ENDPOINT_URL, "OAUTHBEARER needs it set, since Freshet accepts no unsigned tokens");
    }
    this.tools = tools;
    claimRules = claimRules(config);
    userClaim = config.get(SUB_CLAIM_NAME);
    keys = new SigningKeys(config, Jaas.options(listener, BearerLogin.MECHANISM), tools);
    keys.keepFresh();
  }

  private DefaultJWTClaimsVerifier<SecurityContext> claimRules(ListenerConfig config)
      throws ConfigException {
    String issuer = config.get(EXPECTED_ISSUER).orElse(null);
    List<String> audience = config.get(EXPECTED_AUDIENCE);
    if (issuer == null && !config.get(ALLOW_UNVERIFIED_ISSUER)) {
      throw config.invalid(EXPECTED_ISSUER, "set it to the iss of your tokens");
    }
    if (audience.isEmpty() && !config.get(ALLOW_UNVERIFIED_AUDIENCE)) {
      throw config.invalid(EXPECTED_AUDIENCE, "set it to the aud of the tokens meant for Freshet");
    }
    var exact = new JWTClaimsSet.Builder();
    if (issuer != null) {
      exact.issuer(issuer);
    }
    var rules =
        new DefaultJWTClaimsVerifier<SecurityContext>(
            audience.isEmpty() ? null : new HashSet<>(audience),
            exact.build(),
            new HashSet<>(Set.of("exp")),
            null) {
          @Override
          protected Date currentTime() {
            return new Date(tools.clock().wallMs());
          }
        };
    rules.setMaxClockSkew(config.get(CLOCK_SKEW_SECONDS));
    return rules;
  }

  /** A signature that no known key fits may be of a new key, and so waits for the next fetch. */
  CompletableFuture<Step> verify(String token) {
    return within(
            roomToCheck,
            token,
            TOO_MANY,
            () ->
                CompletableFuture.supplyAsync(
                    () -> judge(token, keys.current()), tools.computing()))
        .thenCompose(
            step ->
                step.equals(NOT_SIGNED_BY_A_KNOWN_KEY) ? afterFetch(token) : completedFuture(step));
  }

  private CompletableFuture<Step> afterFetch(String token) {
    return within(
        roomToWait,
        token,
        NOT_SIGNED_BY_A_KNOWN_KEY,
        () -> keys.fetched().thenApplyAsync(fresh -> judge(token, fresh), tools.computing()));
  }

  private static CompletableFuture<Step> within(
      Semaphore room, String token, Refused ifFull, Supplier<CompletableFuture<Step>> check) {
    int bytes = token.length() + BYTES_PER_CHECK;
    return room.tryAcquire(bytes)
        ? check.get().whenComplete((step, failure) -> room.release(bytes))
        : completedFuture(ifFull);
  }

  private Step judge(String token, JWKSet knownKeys) {
    var algorithms = new HashSet<JWSAlgorithm>(JWSAlgorithm.Family.RSA);
    algorithms.addAll(JWSAlgorithm.Family.EC);
    var processor = new DefaultJWTProcessor<SecurityContext>();
    processor.setJWSTypeVerifier((type, context) -> {}); // Providers write JWT, at+jwt and more.
    processor.setJWSKeySelector(
        new JWSVerificationKeySelector<>(algorithms, new ImmutableJWKSet<>(knownKeys)));
    processor.setJWTClaimsSetVerifier(claimRules);
    try {
      return accept(processor.process(SignedJWT.parse(token), null));
    } catch (BadJWTException e) {
      return refusal("the token is not valid: " + printable(String.valueOf(e.getMessage())));
    } catch (BadJOSEException | JOSEException e) {
      return NOT_SIGNED_BY_A_KNOWN_KEY;
    } catch (ParseException | RuntimeException e) {
      return refusal("the token is unsigned, or is no JWT");
    }
  }

  private Step accept(JWTClaimsSet claims) {
    if (!(claims.getClaim(userClaim) instanceof String user) || user.isBlank()) {
      return refusal("the token names no user in its claim " + userClaim);
    }
    if (claims.getExpirationTime() == null) {
      return refusal("the token has no expiry");
    }
    long leftMs = claims.getExpirationTime().getTime() - tools.clock().wallMs();
    long skewMs = claimRules.getMaxClockSkew() * 1000L;
    return new Accepted(user, "", leftMs > 0 ? leftMs : Math.max(1, leftMs + skewMs));
  }

  private static Refused refusal(String cause) {
    return new Refused(cause, INVALID_TOKEN);
  }
}
