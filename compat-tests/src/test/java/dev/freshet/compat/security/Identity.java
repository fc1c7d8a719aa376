package dev.freshet.compat.security;

import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A key and its certificate, made on the spot. An authority's can issue others. */
public record Identity(PrivateKey key, X509Certificate certificate) {
  public static final String STORE_PASSWORD = "store-secret";

  private static final Duration DAY = Duration.ofDays(1);

  public static Identity authority(String name) {
    return issue(null, "CN=" + name, Instant.now().plus(DAY));
  }

  /** For a broker on loopback, which also shows it when it dials another. */
  public Identity issueBroker() {
    return issue("CN=broker", "localhost", "127.0.0.1");
  }

  public Identity issue(String subject, String... hosts) {
    return issue(this, subject, Instant.now().plus(DAY), hosts);
  }

  public Identity issueExpired(String subject, String... hosts) {
    return issue(this, subject, Instant.now().minus(DAY), hosts);
  }

  @SuppressWarnings("JavaUtilDate") // The builder's type for times.
  private static Identity issue(Identity issuer, String subject, Instant until, String... hosts) {
    try {
      KeyPair pair = KeyPairGenerator.getInstance("EC").generateKeyPair();
      var name = new X500Principal(subject);
      var builder =
          new JcaX509v3CertificateBuilder(
              issuer == null ? name : issuer.certificate.getSubjectX500Principal(),
              new BigInteger(64, new SecureRandom()),
              Date.from(until.minus(DAY.multipliedBy(3))),
              Date.from(until),
              name,
              pair.getPublic());
      builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(issuer == null));
      if (hosts.length > 0) {
        GeneralName[] names = Stream.of(hosts).map(Identity::nameOf).toArray(GeneralName[]::new);
        builder.addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names));
      }
      var signer =
          new JcaContentSignerBuilder("SHA256withECDSA")
              .build(issuer == null ? pair.getPrivate() : issuer.key);
      return new Identity(
          pair.getPrivate(),
          new JcaX509CertificateConverter().getCertificate(builder.build(signer)));
    } catch (GeneralSecurityException | OperatorCreationException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  private static GeneralName nameOf(String host) {
    return new GeneralName(
        Character.isDigit(host.charAt(0)) ? GeneralName.iPAddress : GeneralName.dNSName, host);
  }

  public String certificatePem() {
    return pem(certificate);
  }

  public String keyPem() {
    try {
      return pem(new JcaPKCS8Generator(key, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The settings with which a client or a listener has this key. */
  public Map<String, Object> asKeyStore() {
    return Map.of(
        "ssl.keystore.type", "PEM",
        "ssl.keystore.key", keyPem(),
        "ssl.keystore.certificate.chain", certificatePem());
  }

  /** The settings with which a client or a listener trusts this authority. */
  public Map<String, Object> asTrustStore() {
    return Map.of("ssl.truststore.type", "PEM", "ssl.truststore.certificates", certificatePem());
  }

  /** The settings of a TLS client that trusts this authority, with more on top. */
  public Map<String, Object> clientConfig(Map<String, ?> more) {
    var all = new HashMap<String, Object>(asTrustStore());
    all.put("security.protocol", "SSL");
    all.putAll(more);
    return all;
  }

  /** Replaces a JKS or PKCS12 file in one step. */
  public Path writeKeyStore(Path file, String type, String keyPassword) {
    return write(keyStore(type, keyPassword), file);
  }

  public Path writeTrustStore(Path file, String type) {
    return write(trustStore(type), file);
  }

  /** For a socket that trusts this authority and shows {@code own}, if that is not null. */
  public SSLContext clientContext(Identity own) {
    try {
      var keys = KeyManagerFactory.getInstance("SunX509");
      keys.init(own == null ? null : own.keyStore("JKS", ""), new char[0]);
      var trust = TrustManagerFactory.getInstance("PKIX");
      trust.init(trustStore("JKS"));
      var context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private KeyStore keyStore(String type, String keyPassword) {
    return store(
        type, new KeyStore.PrivateKeyEntry(key, new X509Certificate[] {certificate}), keyPassword);
  }

  private KeyStore trustStore(String type) {
    return store(type, new KeyStore.TrustedCertificateEntry(certificate), null);
  }

  private static KeyStore store(String type, KeyStore.Entry entry, String password) {
    try {
      var store = KeyStore.getInstance(type);
      store.load(null, null);
      store.setEntry(
          "own",
          entry,
          password == null ? null : new KeyStore.PasswordProtection(password.toCharArray()));
      return store;
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Path write(KeyStore store, Path file) {
    try {
      Path draft = Files.createTempFile(file.getParent(), "store", "");
      try (var out = Files.newOutputStream(draft)) {
        store.store(out, STORE_PASSWORD.toCharArray());
      }
      return Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  static String pem(Object content) {
    var text = new StringWriter();
    try (var writer = new JcaPEMWriter(text)) {
      writer.writeObject(content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }
}
