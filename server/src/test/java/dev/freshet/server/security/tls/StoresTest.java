package dev.freshet.server.security.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ListenerConfig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.AlgorithmParameters;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How stores are read, and refused. That good ones serve clients is shown in compat-tests. */
class StoresTest {
  private static final String PASSWORD = "hunter2";

  @TempDir private Path folder;

  private final PrivateKey key;
  private final String keyPem;

  /** One that the JVM trusts, and whose key is not the one above. */
  private final X509Certificate certificate;

  StoresTest() throws Exception {
    key = KeyPairGenerator.getInstance("EC").generateKeyPair().getPrivate();
    keyPem = pem("PRIVATE KEY", key.getEncoded());
    var trusted = KeyMaterial.load(ListenerConfig.ofClient(Map.of())).trustManager();
    certificate =
        Stream.of(trusted.getAcceptedIssuers())
            .filter(each -> each.getPublicKey().getAlgorithm().equals("EC"))
            .findFirst()
            .orElseThrow();
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", " \t\r\n", " ", ""})
  void pemIsReadWhateverBecameOfItsLineBreaks(String lineEnd) throws Exception {
    String text = "\uFEFFBag Attributes\n" + keyPem + pem("CERTIFICATE", certificate.getEncoded());
    String saved = text.replace("\n", lineEnd);

    assertThat(Pem.privateKey(saved, null, "EC")).isEqualTo(key);
    assertThat(Pem.certificates(saved)).containsExactly(certificate);
  }

  @ParameterizedTest
  @CsvSource({"PBEWithHmacSHA256AndAES_256, PBES2", "PBEWithSHA1AndDESede, PBEWithSHA1AndDESede"})
  void anEncryptedKeyOpensOnlyWithItsPassword(String scheme, String family) throws Exception {
    Cipher cipher = Cipher.getInstance(scheme);
    var secret = new PBEKeySpec(PASSWORD.toCharArray());
    cipher.init(Cipher.ENCRYPT_MODE, SecretKeyFactory.getInstance(scheme).generateSecret(secret));
    var parameters = AlgorithmParameters.getInstance(family);
    parameters.init(cipher.getParameters().getEncoded());
    var info = new EncryptedPrivateKeyInfo(parameters, cipher.doFinal(key.getEncoded()));
    String text = pem("ENCRYPTED PRIVATE KEY", info.getEncoded());

    assertThat(Pem.privateKey(text, PASSWORD, "EC")).isEqualTo(key);
    assertThatThrownBy(() -> Pem.privateKey(text, "other", "EC")).hasMessageContaining("not open");
    assertThatThrownBy(() -> Pem.privateKey(text, null, "EC")).hasMessageContaining("is encrypted");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ssl.protocol=TLSv1.3                                     | has no key
          ssl.keystore.location=DIR/none                           | no such file
          ssl.keystore.location=DIR/key                            | is no JKS store
          ssl.keystore.location=DIR/key;ssl.keystore.type=PEM      | no PEM block named CERTIFICATE
          ssl.keystore.location=DIR/key;ssl.keystore.type=DER      | use JKS, PKCS12 or PEM
          ssl.keystore.location=DIR/p12;ssl.keystore.password=hunter2! | ssl.keystore.password does not open it
          ssl.keystore.location=DIR/p12;ssl.keystore.password=hunter2  | no private key
          ssl.truststore.location=DIR/p12                          | only with its password
          ssl.keystore.key=KEY                                     | together
          ssl.keystore.key=KEY;ssl.keystore.certificate.chain=CERT | does not belong
          ssl.keystore.key=CUT;ssl.keystore.certificate.chain=CERT | cut short
          ssl.keystore.key=OLD;ssl.keystore.certificate.chain=CERT | openssl pkcs8
          ssl.truststore.certificates=CERT;ssl.truststore.location=DIR/p12 | leave it empty
          listener.name.ssl.ssl.cipher.suites=ROT13                | for listener.name.ssl.ssl.cipher.suites
          ssl.engine.factory.class=com.example.Engines             | no plug-ins
          principal.builder.class=com.example.Principals           | no plug-ins
          """)
  void aBadStoreIsNamedWithoutItsSecrets(String lines, String message) throws Exception {
    Files.writeString(folder.resolve("key"), keyPem);
    if (lines.contains("p12")) {
      writeTrustStore(folder.resolve("p12"));
    }
    var texts =
        Map.of(
            "KEY", keyPem,
            "CUT", keyPem.substring(0, 80),
            "OLD", keyPem.replace("PRIVATE", "EC PRIVATE"),
            "CERT", pem("CERTIFICATE", certificate.getEncoded()));
    var settings = new HashMap<>(Map.of("listeners", "SSL://127.0.0.1:0"));
    for (String line : lines.split(";", 0)) {
      String[] pair = line.split("=", 2);
      settings.put(pair[0], texts.getOrDefault(pair[1], pair[1].replace("DIR", folder.toString())));
    }

    assertThatThrownBy(() -> TlsSettings.forServer(BrokerConfig.parse(settings).ofListener("SSL")))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message)
        .hasMessageNotContainingAny(PASSWORD, keyPem.substring(30, 60));
  }

  private void writeTrustStore(Path file) throws Exception {
    var store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setCertificateEntry("trusted", certificate);
    try (var out = Files.newOutputStream(file)) {
      store.store(out, PASSWORD.toCharArray());
    }
  }

  private static String pem(String label, byte[] content) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
    return "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(label, body, label);
  }
}
