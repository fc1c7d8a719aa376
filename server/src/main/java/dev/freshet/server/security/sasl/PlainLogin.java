package dev.freshet.server.security.sasl;

import static dev.freshet.server.config.ConfigException.printable;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ListenerConfig;
import dev.freshet.server.config.SaslSettings;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** PLAIN (RFC 4616) against the users of a listener's JAAS options. Immutable. */
final class PlainLogin implements Login {
  static final String MECHANISM = "PLAIN";

  private static final String USER_PREFIX = "user_";

  /** Digests are all of one length, so comparing them takes the same time for any password. */
  private final Map<String, byte[]> digests = new HashMap<>();

  PlainLogin(ListenerConfig listener) throws ConfigException {
    for (Map.Entry<String, String> option : Jaas.options(listener, MECHANISM).entrySet()) {
      if (option.getKey().startsWith(USER_PREFIX)) {
        digests.put(option.getKey().substring(USER_PREFIX.length()), digest(option.getValue()));
      }
    }
    if (digests.isEmpty()) {
      throw new ConfigException(
          "The listener "
              + printable(listener.name())
              + " offers PLAIN and has no users. Give a PlainLoginModule options like"
              + " user_alice=\"secret\", in "
              + listener.forMechanism(MECHANISM).ownKeyOf(SaslSettings.JAAS_CONFIG)
              + " or in the KafkaServer section of the file that -D"
              + Jaas.FILE_PROPERTY
              + " names.");
    }
  }

  @Override
  public CompletableFuture<Step> next(String token) {
    String[] parts = token.split("\0", 4);
    if (parts.length != 3 || parts[1].isEmpty() || parts[2].isEmpty()) {
      return completedFuture(Refused.openly("the PLAIN message lacks a user or a password"));
    }
    if (!parts[0].isEmpty() && !parts[0].equals(parts[1])) {
      return completedFuture(Refused.openly("a user cannot act as another"));
    }
    return completedFuture(check(parts[1], parts[2]));
  }

  Step check(String user, String password) {
    byte[] known = digests.get(user);
    byte[] given = digest(password);
    boolean matches = MessageDigest.isEqual(known == null ? new byte[given.length] : known, given);
    return matches && known != null && !password.isEmpty()
        ? new Accepted(user, "", Accepted.FOR_EVER)
        : Refused.password(user, known != null);
  }

  private static byte[] digest(String password) {
    return ScramMechanism.SHA_256.hash(password.getBytes(UTF_8));
  }
}
