package dev.freshet.server.security.tls;

import static dev.freshet.server.config.SslSettings.KEYMANAGER_ALGORITHM;
import static dev.freshet.server.config.SslSettings.KEY_PASSWORD;
import static dev.freshet.server.config.SslSettings.TRUSTMANAGER_ALGORITHM;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ListenerConfig;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.UnrecoverableKeyException;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a listener or client, and the certificates that it trusts, as read at one moment.
 *
 * @param ownCertificates one for each private key; none for a client without a key store
 */
public record KeyMaterial(
    KeyManagerFactory keyManagers,
    TrustManagerFactory trustManagers,
    List<X509Certificate> ownCertificates) {

  /** Reads the stores, blocking. */
  static KeyMaterial load(ListenerConfig config) throws ConfigException {
    var stores = new Stores(config);
    KeyStore keys = stores.keys();
    TrustManagerFactory trustManagers = trustManagers(config, stores.trusted());
    try {
      var keyManagers = KeyManagerFactory.getInstance(config.get(KEYMANAGER_ALGORITHM));
      keyManagers.init(keys, stores.keyPassword());
      return new KeyMaterial(
          keyManagers, trustManagers, keys == null ? List.of() : own(keys, stores.keyPassword()));
    } catch (NoSuchAlgorithmException e) {
      throw config.invalid(KEYMANAGER_ALGORITHM, "use SunX509 or PKIX");
    } catch (UnrecoverableKeyException e) {
      throw config.invalid(
          stores.keySource(), config.keyOf(KEY_PASSWORD) + " does not open its key");
    } catch (GeneralSecurityException e) {
      throw config.invalid(stores.keySource(), String.valueOf(e.getMessage()));
    }
  }

  X509ExtendedKeyManager keyManager() {
    return (X509ExtendedKeyManager) keyManagers.getKeyManagers()[0];
  }

  X509ExtendedTrustManager trustManager() {
    return (X509ExtendedTrustManager) trustManagers.getTrustManagers()[0];
  }

  /** Whether a peer with the same trust store would accept the own certificates. */
  boolean trustsItself() {
    try {
      for (X509Certificate own : ownCertificates) {
        String alias =
            keyManager().chooseServerAlias(own.getPublicKey().getAlgorithm(), null, null);
        trustManager().checkServerTrusted(keyManager().getCertificateChain(alias), "UNKNOWN");
      }
      return true;
    } catch (CertificateException e) {
      return false;
    }
  }

  KeyMaterial alsoTrustingItself(ListenerConfig config) throws ConfigException {
    var trusted = new ArrayList<Certificate>(ownCertificates);
    trusted.addAll(List.of(trustManager().getAcceptedIssuers()));
    return new KeyMaterial(
        keyManagers, trustManagers(config, new Stores(config).trusting(trusted)), ownCertificates);
  }

  /** Why no peer will accept the own certificates at a time, or null. */
  public @Nullable String whyInvalidAt(long wallMs) {
    for (X509Certificate certificate : ownCertificates) {
      String fault = Subjects.whyInvalidAt(certificate, wallMs);
      if (fault != null) {
        return fault;
      }
    }
    return null;
  }

  private static TrustManagerFactory trustManagers(
      ListenerConfig config, @Nullable KeyStore trusted) throws ConfigException {
    try {
      var factory = TrustManagerFactory.getInstance(config.get(TRUSTMANAGER_ALGORITHM));
      factory.init(trusted);
      if (trusted != null
          && ((X509ExtendedTrustManager) factory.getTrustManagers()[0]).getAcceptedIssuers().length
              == 0) {
        throw new KeyStoreException(
            "it shows no certificate. A PKCS12 store shows them only with its password");
      }
      return factory;
    } catch (NoSuchAlgorithmException e) {
      throw config.invalid(TRUSTMANAGER_ALGORITHM, "use PKIX or SunX509");
    } catch (KeyStoreException e) {
      throw config.invalid(new Stores(config).trustSource(), String.valueOf(e.getMessage()));
    }
  }

  private static List<X509Certificate> own(KeyStore keys, char[] password)
      throws GeneralSecurityException {
    var certificates = new ArrayList<X509Certificate>();
    for (String alias : Collections.list(keys.aliases())) {
      if (keys.getKey(alias, password) instanceof PrivateKey key
          && keys.getCertificate(alias) instanceof X509Certificate certificate) {
        if (!belongTogether(key, certificate)) {
          throw new KeyStoreException("its private key does not belong to its first certificate");
        }
        certificates.add(certificate);
      }
    }
    if (certificates.isEmpty()) {
      throw new KeyStoreException("it shows no private key with a certificate. Check its password");
    }
    return List.copyOf(certificates);
  }

  /** The JDK finds out only in each handshake, and then tells only the peer. */
  private static boolean belongTogether(PrivateKey key, X509Certificate certificate)
      throws NoSuchAlgorithmException {
    Signature signature =
        Signature.getInstance(
            switch (key.getAlgorithm()) {
              case "EC" -> "SHA256withECDSA";
              case "RSA", "RSASSA-PSS" -> "SHA256withRSA";
              case "DSA" -> "SHA256withDSA";
              default -> key.getAlgorithm();
            });
    try {
      signature.initSign(key);
      byte[] ofNothing = signature.sign();
      signature.initVerify(certificate.getPublicKey());
      return signature.verify(ofNothing);
    } catch (InvalidKeyException | SignatureException e) {
      return false;
    }
  }
}
