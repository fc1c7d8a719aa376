package dev.freshet.compat.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Names;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.Map;
import java.util.function.Consumer;
import org.jose4j.jwk.JsonWebKeySet;
import org.jose4j.jwk.RsaJsonWebKey;
import org.jose4j.jwk.RsaJwkGenerator;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.lang.JoseException;

/** A small OAuth provider on loopback. It publishes one key, and grants a token to each client. */
final class IdentityProvider implements AutoCloseable {
  static final String CLIENT_SECRET = "client-secret";

  /** The system property without which Kafka's classes fetch from no URL. */
  static final String ALLOWED_URLS = "org.apache.kafka.sasl.oauthbearer.allowed.urls";

  private static final String ISSUER = "https://issuer.example";
  private static final String AUDIENCE = "kafka";

  private final HttpServer server;
  private volatile RsaJsonWebKey key = newKey();

  IdentityProvider() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/jwks", request -> answer(request, 200, new JsonWebKeySet(key).toJson()));
    server.createContext("/token", this::grant);
    server.start();
  }

  static RsaJsonWebKey newKey() {
    try {
      RsaJsonWebKey key = RsaJwkGenerator.generateJwk(2048);
      key.setKeyId(Names.unique("key"));
      return key;
    } catch (JoseException e) {
      throw new IllegalStateException(e);
    }
  }

  String url(String path) {
    return "http://" + BrokerProcess.HOST + ":" + server.getAddress().getPort() + path;
  }

  /** Makes a broker accept this provider's tokens, on a listener that offers OAUTHBEARER. */
  void trustOn(BrokerProcess broker, String listener) {
    String prefix = "listener.name." + listener + ".oauthbearer.";
    Map.of(
            "sasl.oauthbearer.jwks.endpoint.url",
            url("/jwks"),
            "sasl.oauthbearer.expected.issuer",
            ISSUER,
            "sasl.oauthbearer.expected.audience",
            "other," + AUDIENCE)
        .forEach(broker::set);
    broker.set(prefix + "sasl.jaas.config", Sasl.module("OAUTHBEARER", ""));
    broker.set(
        prefix + "sasl.server.callback.handler.class",
        "org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler");
    broker.environment("JAVA_TOOL_OPTIONS", "-D" + ALLOWED_URLS + "=" + url("/jwks"));
  }

  /** From now on, only a new key is published. */
  void rotate() {
    key = newKey();
  }

  String keyId() {
    return key.getKeyId();
  }

  String token(String user) {
    return token(user, claims -> {});
  }

  String token(String user, Consumer<JwtClaims> change) {
    return token(user, change, signature -> {});
  }

  String token(String user, Consumer<JwtClaims> change, Consumer<JsonWebSignature> signing) {
    var claims = new JwtClaims();
    claims.setSubject(user);
    claims.setIssuer(ISSUER);
    claims.setAudience(AUDIENCE);
    claims.setIssuedAtToNow();
    claims.setExpirationTimeMinutesInTheFuture(60);
    change.accept(claims);
    var signature = new JsonWebSignature();
    RsaJsonWebKey current = key;
    signature.setPayload(claims.toJson());
    signature.setKey(current.getPrivateKey());
    signature.setKeyIdHeaderValue(current.getKeyId());
    signature.setAlgorithmHeaderValue("RS256");
    signature.setHeader("typ", "at+jwt");
    signing.accept(signature);
    try {
      return signature.getCompactSerialization();
    } catch (JoseException e) {
      throw new IllegalStateException(e);
    }
  }

  private void grant(HttpExchange request) throws IOException {
    String basic = request.getRequestHeaders().getFirst("Authorization").substring(6);
    String[] client = new String(Base64.getDecoder().decode(basic), UTF_8).split(":", 2);
    String form = new String(request.getRequestBody().readAllBytes(), UTF_8);
    if (client[1].equals(CLIENT_SECRET) && form.contains("grant_type=client_credentials")) {
      answer(request, 200, "{\"access_token\":\"" + token(client[0]) + "\",\"expires_in\":3600}");
    } else {
      answer(request, 401, "{\"error\":\"invalid_client\"}");
    }
  }

  private static void answer(HttpExchange request, int status, String json) throws IOException {
    try (request) {
      byte[] bytes = json.getBytes(UTF_8);
      request.sendResponseHeaders(status, bytes.length);
      request.getResponseBody().write(bytes);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
