package dev.freshet.server.security.sasl;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.server.security.sasl.Login.Accepted;
import dev.freshet.server.security.sasl.Login.Refused;
import dev.freshet.server.security.sasl.Login.Step;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.Base64;

/**
 * The credential that a client's proof is held against. For a user who does not exist it is a
 * decoy, which looks like a real one, is the same on every broker and in every run, and costs the
 * same work.
 */
record ScramAccount(ScramCredential credential, boolean exists) {
  private static final int SALT_BITS = 130;

  static ScramAccount of(ScramUsers users, String user, ScramMechanism mechanism) {
    byte[] seed = mechanism.hmac(("decoy " + users.decoyKey()).getBytes(UTF_8), user);
    ScramCredential model = users.first(mechanism);
    int iterations = model == null ? ScramMechanism.MIN_ITERATIONS : model.iterations();
    ScramCredential decoy = ScramCredential.of(user, mechanism, iterations, saltFrom(seed), seed);
    ScramCredential real = users.find(user, mechanism);
    return new ScramAccount(real == null ? decoy : real, real != null);
  }

  /** In the shape of those that Kafka's tools make, from at least 17 random bytes. */
  static byte[] saltFrom(byte[] random) {
    BigInteger number = new BigInteger(1, random).shiftRight(random.length * Byte.SIZE - SALT_BITS);
    return number.toString(Character.MAX_RADIX).getBytes(US_ASCII);
  }

  /** Judges the proof that ends a SCRAM conversation. */
  Step checkProof(byte[] proof, String conversation) {
    ScramMechanism mechanism = credential.mechanism();
    byte[] clientKey = mechanism.masked(proof, decode(credential.storedKey()), conversation);
    byte[] signature = mechanism.hmac(decode(credential.serverKey()), conversation);
    return checkKey(clientKey, "v=" + Base64.getEncoder().encodeToString(signature));
  }

  /** Judges a password that came in the clear. It is slow, and so not for an event loop. */
  Step checkPassword(String password) {
    ScramMechanism mechanism = credential.mechanism();
    byte[] salted = mechanism.salted(password, decode(credential.salt()), credential.iterations());
    return checkKey(mechanism.clientKey(salted), "");
  }

  private Step checkKey(byte[] clientKey, String lastToken) {
    byte[] given = credential.mechanism().hash(clientKey);
    return MessageDigest.isEqual(decode(credential.storedKey()), given) && exists
        ? new Accepted(credential.user(), lastToken, Accepted.FOR_EVER)
        : Refused.password(credential.user(), exists);
  }

  private static byte[] decode(String base64) {
    return Base64.getDecoder().decode(base64);
  }
}
