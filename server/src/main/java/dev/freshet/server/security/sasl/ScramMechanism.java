package dev.freshet.server.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** The two kinds of SCRAM, with the functions that RFC 5802 builds on their hashes. */
public enum ScramMechanism {
  SHA_256(1, 256),
  SHA_512(2, 512);

  public static final int MIN_ITERATIONS = 4096;
  public static final int MAX_ITERATIONS = 16_384;

  private final byte id;
  private final int bits;

  ScramMechanism(int id, int bits) {
    this.id = (byte) id;
    this.bits = bits;
  }

  public static @Nullable ScramMechanism withId(int id) {
    return id == SHA_256.id ? SHA_256 : id == SHA_512.id ? SHA_512 : null;
  }

  static @Nullable ScramMechanism named(String name) {
    return name.equals(SHA_256.saslName())
        ? SHA_256
        : name.equals(SHA_512.saslName()) ? SHA_512 : null;
  }

  /** Kafka's number for it. */
  public byte id() {
    return id;
  }

  String saslName() {
    return "SCRAM-SHA-" + bits;
  }

  byte[] hash(byte[] bytes) {
    try {
      return MessageDigest.getInstance("SHA-" + bits).digest(bytes);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  byte[] hmac(byte[] key, String text) {
    try {
      Mac mac = Mac.getInstance("HmacSHA" + bits);
      mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
      return mac.doFinal(text.getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Slow on purpose, and so not for an event loop. */
  byte[] salted(String password, byte[] salt, int iterations) {
    try {
      return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA" + bits)
          .generateSecret(new PBEKeySpec(password.toCharArray(), salt, iterations, bits))
          .getEncoded();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  byte[] clientKey(byte[] saltedPassword) {
    return hmac(saltedPassword, "Client Key");
  }

  byte[] serverKey(byte[] saltedPassword) {
    return hmac(saltedPassword, "Server Key");
  }

  /**
   * Turns a client's key into its proof for one conversation, and such a proof back into the key.
   */
  byte[] masked(byte[] keyOrProof, byte[] storedKey, String conversation) {
    byte[] mask = hmac(storedKey, conversation);
    byte[] result = keyOrProof.clone();
    for (int i = 0; i < Math.min(result.length, mask.length); i++) {
      result[i] ^= mask[i];
    }
    return result;
  }
}
