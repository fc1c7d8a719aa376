package dev.freshet.server.security.tls;

import static dev.freshet.server.config.SslSettings.KEYSTORE_CERTIFICATE_CHAIN;
import static dev.freshet.server.config.SslSettings.KEYSTORE_KEY;
import static dev.freshet.server.config.SslSettings.KEYSTORE_LOCATION;
import static dev.freshet.server.config.SslSettings.KEYSTORE_PASSWORD;
import static dev.freshet.server.config.SslSettings.KEYSTORE_TYPE;
import static dev.freshet.server.config.SslSettings.KEY_PASSWORD;
import static dev.freshet.server.config.SslSettings.TRUSTSTORE_CERTIFICATES;
import static dev.freshet.server.config.SslSettings.TRUSTSTORE_LOCATION;
import static dev.freshet.server.config.SslSettings.TRUSTSTORE_PASSWORD;
import static dev.freshet.server.config.SslSettings.TRUSTSTORE_TYPE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ListenerConfig;
import dev.freshet.server.config.Setting;
import dev.freshet.server.runtime.SmallFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.PrivateKey;
import java.security.UnrecoverableKeyException;
import java.security.cert.Certificate;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Opens the key store and the trust store that settings name, whichever form they have. */
final class Stores {
  private final ListenerConfig config;

  Stores(ListenerConfig config) {
    this.config = config;
  }

  /** What opens the keys in {@link #keys}. */
  char[] keyPassword() {
    return config
        .get(KEY_PASSWORD)
        .or(() -> config.get(KEYSTORE_PASSWORD))
        .orElse("")
        .toCharArray();
  }

  /** The setting to blame for what is in {@link #keys}. */
  Setting<Optional<String>> keySource() {
    return isSet(KEYSTORE_KEY) ? KEYSTORE_KEY : KEYSTORE_LOCATION;
  }

  Setting<Optional<String>> trustSource() {
    return isSet(TRUSTSTORE_CERTIFICATES) ? TRUSTSTORE_CERTIFICATES : TRUSTSTORE_LOCATION;
  }

  /** Null if none is set. */
  @Nullable KeyStore keys() throws ConfigException {
    if (isSet(KEYSTORE_KEY) || isSet(KEYSTORE_CERTIFICATE_CHAIN)) {
      if (!isSet(KEYSTORE_KEY) || !isSet(KEYSTORE_CERTIFICATE_CHAIN)) {
        throw config.invalid(
            KEYSTORE_KEY, "set it and " + KEYSTORE_CERTIFICATE_CHAIN + " together");
      }
      requireNoFile(KEYSTORE_LOCATION, KEYSTORE_KEY);
      List<Certificate> chain = certificates(KEYSTORE_CERTIFICATE_CHAIN);
      return withKey(KEYSTORE_KEY, config.get(KEYSTORE_KEY).orElseThrow(), chain);
    }
    if (!isSet(KEYSTORE_LOCATION)) {
      return null;
    }
    byte[] bytes = read(KEYSTORE_LOCATION);
    if (!isPem(KEYSTORE_TYPE)) {
      return open(bytes, KEYSTORE_LOCATION, KEYSTORE_TYPE, KEYSTORE_PASSWORD);
    }
    String text = new String(bytes, UTF_8);
    return withKey(KEYSTORE_LOCATION, text, certificates(KEYSTORE_LOCATION, text));
  }

  /** Null if none is set. */
  @Nullable KeyStore trusted() throws ConfigException {
    if (isSet(TRUSTSTORE_CERTIFICATES)) {
      requireNoFile(TRUSTSTORE_LOCATION, TRUSTSTORE_CERTIFICATES);
      return trusting(certificates(TRUSTSTORE_CERTIFICATES));
    }
    if (!isSet(TRUSTSTORE_LOCATION)) {
      return null;
    }
    byte[] bytes = read(TRUSTSTORE_LOCATION);
    return isPem(TRUSTSTORE_TYPE)
        ? trusting(certificates(TRUSTSTORE_LOCATION, new String(bytes, UTF_8)))
        : open(bytes, TRUSTSTORE_LOCATION, TRUSTSTORE_TYPE, TRUSTSTORE_PASSWORD);
  }

  private KeyStore open(
      byte[] bytes,
      Setting<Optional<String>> location,
      Setting<String> type,
      Setting<Optional<String>> password)
      throws ConfigException {
    try {
      KeyStore store = KeyStore.getInstance(config.get(type));
      store.load(
          new ByteArrayInputStream(bytes),
          config.get(password).map(String::toCharArray).orElse(null));
      return store;
    } catch (KeyStoreException e) {
      throw config.invalid(type, "use JKS, PKCS12 or PEM");
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      throw config.invalid(
          location,
          e.getCause() instanceof UnrecoverableKeyException
              ? config.keyOf(password) + " does not open it"
              : "it is damaged, or is no " + config.get(type) + " store. Check " + type);
    }
  }

  private KeyStore withKey(Setting<?> source, String text, List<Certificate> chain)
      throws ConfigException {
    try {
      String algorithm = chain.get(0).getPublicKey().getAlgorithm();
      PrivateKey key = Pem.privateKey(text, config.get(KEY_PASSWORD).orElse(null), algorithm);
      KeyStore store = emptyStore();
      store.setKeyEntry("key", key, keyPassword(), chain.toArray(new Certificate[0]));
      return store;
    } catch (RuntimeException e) {
      throw config.invalid(source, "its key is damaged"); // The JDK's parsers can throw anything.
    } catch (IOException | GeneralSecurityException e) {
      throw config.invalid(source, String.valueOf(e.getMessage()));
    }
  }

  KeyStore trusting(List<Certificate> certificates) throws ConfigException {
    try {
      KeyStore store = emptyStore();
      for (Certificate certificate : certificates) {
        store.setCertificateEntry("trusted-" + store.size(), certificate);
      }
      return store;
    } catch (IOException | GeneralSecurityException e) {
      throw config.invalid(trustSource(), String.valueOf(e.getMessage()));
    }
  }

  /** It never leaves memory, so PKCS12's slow key derivation would buy nothing. */
  private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }

  private List<Certificate> certificates(Setting<Optional<String>> inline) throws ConfigException {
    return certificates(inline, config.get(inline).orElseThrow());
  }

  private List<Certificate> certificates(Setting<?> source, String text) throws ConfigException {
    try {
      return Pem.certificates(text);
    } catch (GeneralSecurityException e) {
      throw config.invalid(source, String.valueOf(e.getMessage()));
    }
  }

  private byte[] read(Setting<Optional<String>> location) throws ConfigException {
    try {
      return SmallFile.read(config.get(location).orElseThrow());
    } catch (IOException e) {
      throw config.invalid(location, String.valueOf(e.getMessage()));
    }
  }

  private void requireNoFile(Setting<Optional<String>> location, Setting<?> inline)
      throws ConfigException {
    if (isSet(location)) {
      throw config.invalid(location, "leave it empty, or remove " + config.keyOf(inline));
    }
  }

  private boolean isPem(Setting<String> type) {
    return config.get(type).equalsIgnoreCase("PEM");
  }

  private boolean isSet(Setting<Optional<String>> setting) {
    return config.get(setting).isPresent();
  }
}
