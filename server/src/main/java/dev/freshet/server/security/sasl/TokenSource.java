package dev.freshet.server.security.sasl;

import static dev.freshet.server.config.SaslSettings.CLIENT_ID;
import static dev.freshet.server.config.SaslSettings.CLIENT_SECRET;
import static dev.freshet.server.config.SaslSettings.SCOPE;
import static dev.freshet.server.config.SaslSettings.TOKEN_ENDPOINT_URL;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ListenerConfig;
import java.io.IOException;
import java.net.URLEncoder;
import java.text.ParseException;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Gets a client's own bearer token: from a file that another program keeps fresh, or by OAuth's
 * client credentials grant. Its lock guards the token, and is held during a request.
 */
final class TokenSource {
  private final Endpoint endpoint;
  private final String form;
  private final String authorization;
  private String token = "";
  private long renewAtNanos = System.nanoTime();

  TokenSource(ListenerConfig config, Map<String, String> jaasOptions) throws ConfigException {
    endpoint = new Endpoint(config, TOKEN_ENDPOINT_URL, jaasOptions);
    String id = config.get(CLIENT_ID).orElse(jaasOptions.getOrDefault("clientId", ""));
    String secret = config.get(CLIENT_SECRET).orElse(jaasOptions.getOrDefault("clientSecret", ""));
    String scope = config.get(SCOPE).orElse(jaasOptions.getOrDefault("scope", ""));
    if (!endpoint.isFile() && (id.isEmpty() || secret.isEmpty())) {
      throw config.invalid(
          CLIENT_SECRET, "set it and " + CLIENT_ID + ", which the token endpoint asks for");
    }
    form =
        "grant_type=client_credentials"
            + (scope.isEmpty() ? "" : "&scope=" + URLEncoder.encode(scope, UTF_8));
    authorization =
        "Basic " + Base64.getEncoder().encodeToString((id + ":" + secret).getBytes(UTF_8));
  }

  /** Blocks. A granted token is used for half of its life. */
  synchronized String token() throws IOException {
    try {
      if (endpoint.isFile()) {
        return endpoint.get();
      }
      if (System.nanoTime() - renewAtNanos >= 0) {
        renew();
      }
      return token;
    } catch (IOException e) {
      throw new IOException("cannot get a token from " + endpoint + ": " + e.getMessage(), e);
    }
  }

  private void renew() throws IOException {
    Map<String, Object> grant;
    try {
      grant = JSONObjectUtils.parse(endpoint.post(form, authorization));
    } catch (ParseException e) {
      throw new IOException("the answer is not JSON", e);
    }
    if (!(grant.get("access_token") instanceof String granted)) {
      throw new IOException("the answer has no access_token");
    }
    int lifeSeconds = grant.get("expires_in") instanceof Number seconds ? seconds.intValue() : 0;
    token = granted;
    renewAtNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(lifeSeconds) / 2;
  }
}
