package dev.freshet.testkit.engine;

import static dev.freshet.testkit.engine.Der.bits;
import static dev.freshet.testkit.engine.Der.explicit;
import static dev.freshet.testkit.engine.Der.implicit;
import static dev.freshet.testkit.engine.Der.integer;
import static dev.freshet.testkit.engine.Der.objectId;
import static dev.freshet.testkit.engine.Der.octets;
import static dev.freshet.testkit.engine.Der.sequence;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.Signature;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import javax.security.auth.x500.X500Principal;

/**
 * A new authority's certificate, and the one that it issued to the nodes for the loopback address,
 * with their key. All are PEM. The authority's key is not kept, so it can issue no other.
 */
record Certificates(String authority, String node, String nodeKey) {
  static final String NODE_NAME = "CN=freshet-node";

  private static final String AUTHORITY_NAME = "CN=Freshet test authority";
  private static final String ECDSA_WITH_SHA256 = "2a8648ce3d040302";
  private static final String SUBJECT_KEY_ID = "551d0e";
  private static final String KEY_USAGE = "551d0f";
  private static final String ALTERNATIVE_NAMES = "551d11";
  private static final String BASIC_CONSTRAINTS = "551d13";
  private static final String AUTHORITY_KEY_ID = "551d23";
  private static final byte SIGNS_CERTIFICATES = 0x04;
  private static final int DNS_NAME = 2;
  private static final int IP_ADDRESS = 7;

  static Certificates generate() {
    try {
      var generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(256);
      KeyPair authority = generator.generateKeyPair();
      KeyPair node = generator.generateKeyPair();
      byte[] mayIssue =
          sequence(
              critical(BASIC_CONSTRAINTS, sequence(Der.yes())),
              critical(KEY_USAGE, bits(2, new byte[] {SIGNS_CERTIFICATES})),
              extension(SUBJECT_KEY_ID, octets(idOf(authority))));
      byte[] isLoopback =
          sequence(
              extension(AUTHORITY_KEY_ID, sequence(implicit(0, idOf(authority)))),
              extension(
                  ALTERNATIVE_NAMES,
                  sequence(
                      implicit(DNS_NAME, "localhost".getBytes(US_ASCII)),
                      implicit(IP_ADDRESS, new byte[] {127, 0, 0, 1}))));
      return new Certificates(
          issue(authority, AUTHORITY_NAME, authority, mayIssue),
          issue(authority, NODE_NAME, node, isLoopback),
          pem("PRIVATE KEY", node.getPrivate().getEncoded()));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JVM cannot make a P-256 certificate", e);
    }
  }

  private static String issue(KeyPair authority, String name, KeyPair subject, byte[] extensions)
      throws GeneralSecurityException {
    Instant now = Instant.now();
    byte[] algorithm = sequence(objectId(ECDSA_WITH_SHA256));
    byte[] statement =
        sequence(
            explicit(0, integer(BigInteger.TWO)), // Version 3.
            integer(new BigInteger(1, idOf(subject))),
            algorithm,
            new X500Principal(AUTHORITY_NAME).getEncoded(),
            sequence(
                Der.time(now.minus(Duration.ofDays(1))), Der.time(now.plus(Duration.ofDays(365)))),
            new X500Principal(name).getEncoded(),
            subject.getPublic().getEncoded(),
            explicit(3, extensions));
    var signer = Signature.getInstance("SHA256withECDSA");
    signer.initSign(authority.getPrivate());
    signer.update(statement);
    return pem("CERTIFICATE", sequence(statement, algorithm, bits(0, signer.sign())));
  }

  private static byte[] extension(String id, byte[] value) {
    return sequence(objectId(id), octets(value));
  }

  private static byte[] critical(String id, byte[] value) {
    return sequence(objectId(id), Der.yes(), octets(value));
  }

  private static byte[] idOf(KeyPair keys) throws GeneralSecurityException {
    byte[] digest = MessageDigest.getInstance("SHA-256").digest(keys.getPublic().getEncoded());
    return Arrays.copyOf(digest, 16);
  }

  private static String pem(String label, byte[] content) {
    String lines = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
    return "-----BEGIN " + label + "-----\n" + lines + "\n-----END " + label + "-----\n";
  }
}
