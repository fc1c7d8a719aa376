package dev.freshet.server.security.sasl;

import java.util.Base64;

/** What is stored in place of a user's password for one mechanism. The bytes are in Base64. */
public record ScramCredential(
    String user,
    ScramMechanism mechanism,
    int iterations,
    String salt,
    String storedKey,
    String serverKey) {

  /** Neither array may be empty. */
  public static ScramCredential of(
      String user, ScramMechanism mechanism, int iterations, byte[] salt, byte[] saltedPassword) {
    Base64.Encoder base64 = Base64.getEncoder();
    return new ScramCredential(
        user,
        mechanism,
        iterations,
        base64.encodeToString(salt),
        base64.encodeToString(mechanism.hash(mechanism.clientKey(saltedPassword))),
        base64.encodeToString(mechanism.serverKey(saltedPassword)));
  }

  /** The keys would let a password be guessed offline. */
  @Override
  public String toString() {
    return mechanism.saslName() + " credential of " + user;
  }
}
