package dev.freshet.server.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ListenerConfig;
import dev.freshet.server.config.Setting;
import dev.freshet.server.runtime.SmallFile;
import dev.freshet.server.security.tls.TlsSettings;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** A URL of an identity provider, or a file that stands in for it. Its requests block. */
final class Endpoint {
  private static final int TIMEOUT_MS = 5000;
  private static final int MAX_ANSWER_BYTES = 1 << 20;

  private final URI uri;
  private final @Nullable SSLSocketFactory sockets;

  /** As in Kafka, ssl.* among the JAAS options say whom to trust for HTTPS. */
  Endpoint(ListenerConfig config, Setting<Optional<String>> url, Map<String, String> jaasOptions)
      throws ConfigException {
    try {
      uri = new URI(config.get(url).orElse(""));
    } catch (URISyntaxException e) {
      throw config.invalid(url, "use an https, http or file URL");
    }
    boolean https = "https".equalsIgnoreCase(uri.getScheme());
    boolean remote =
        (https || "http".equalsIgnoreCase(uri.getScheme())) && uri.getAuthority() != null;
    if (!remote && !(isFile() && uri.getPath() != null)) {
      throw config.invalid(url, "use an https, http or file URL");
    }
    sockets =
        https ? TlsSettings.forClient(ListenerConfig.ofClient(jaasOptions)).socketFactory() : null;
  }

  boolean isFile() {
    return "file".equalsIgnoreCase(uri.getScheme());
  }

  String get() throws IOException {
    return isFile() ? text(SmallFile.read(uri.getPath())) : answerOf(open());
  }

  String post(String form, String authorization) throws IOException {
    HttpURLConnection request = open();
    request.setRequestProperty("Authorization", authorization);
    request.setRequestProperty("Content-Type", "application/x-www-form-urlencoded");
    request.setInstanceFollowRedirects(false);
    request.setDoOutput(true);
    request.getOutputStream().write(form.getBytes(UTF_8));
    return answerOf(request);
  }

  private HttpURLConnection open() throws IOException {
    var request = (HttpURLConnection) uri.toURL().openConnection();
    request.setConnectTimeout(TIMEOUT_MS);
    request.setReadTimeout(TIMEOUT_MS);
    request.setRequestProperty("Accept", "application/json");
    if (sockets != null) {
      ((HttpsURLConnection) request).setSSLSocketFactory(sockets);
    }
    return request;
  }

  private static String answerOf(HttpURLConnection request) throws IOException {
    try {
      if (request.getResponseCode() != HttpURLConnection.HTTP_OK) {
        throw new IOException("the answer has the status " + request.getResponseCode());
      }
      try (InputStream in = request.getInputStream()) {
        byte[] bytes = in.readNBytes(MAX_ANSWER_BYTES + 1);
        if (bytes.length > MAX_ANSWER_BYTES) {
          throw new IOException("the answer is larger than 1 MiB");
        }
        return text(bytes);
      }
    } finally {
      request.disconnect();
    }
  }

  private static String text(byte[] bytes) {
    return new String(bytes, UTF_8).replace("\uFEFF", "").strip();
  }

  /** Without the parts of a URL that can hold a secret. */
  @Override
  public String toString() {
    return isFile()
        ? uri.getPath()
        : uri.getScheme() + "://" + uri.getAuthority().replaceFirst(".*@", "") + uri.getPath();
  }
}
