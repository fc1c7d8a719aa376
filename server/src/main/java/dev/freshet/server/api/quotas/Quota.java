package dev.freshet.server.api.quotas;

import static dev.freshet.server.metadata.QuotaEntity.DEFAULT;

import dev.freshet.server.metadata.AccessImage;
import dev.freshet.server.metadata.QuotaEntity;
import org.jspecify.annotations.Nullable;

/**
 * The rate that applies to a client.
 *
 * @param account names those who share it: all of a user, all of a client id, or all with both
 */
record Quota(String account, double bytesPerSecond) {
  static final String PRODUCE = "producer_byte_rate";
  static final String FETCH = "consumer_byte_rate";

  private static final int MAX_KEPT_CHARS = 64;

  /** The most specific quota of a kind: any for the user comes before any for the default user. */
  static @Nullable Quota find(AccessImage image, String kind, String principal, String clientId) {
    String user = principal.substring(principal.indexOf(':') + 1);
    String[] clients = {clientId, DEFAULT, null};
    for (String forUser : new String[] {user, DEFAULT, null}) {
      for (String forClient : clients) {
        Double rate = image.quotasOf(new QuotaEntity(forUser, forClient)).get(kind);
        if (rate != null) {
          String ofUser = forUser == null ? "" : user.length() + ":" + user;
          return new Quota(forClient == null ? ofUser : ofUser + "/" + shortened(clientId), rate);
        }
      }
    }
    return null;
  }

  /** Whoever makes a long id collide with another could just as well have used that other. */
  private static String shortened(String clientId) {
    return clientId.length() <= MAX_KEPT_CHARS
        ? clientId
        : clientId.substring(0, MAX_KEPT_CHARS) + clientId.hashCode();
  }
}
