package dev.freshet.server.metadata;

import org.jspecify.annotations.Nullable;

/**
 * Whom a quota is for: a user, a client id, or a client id of a user. A part is null if the entity
 * does not have it, and {@link #DEFAULT} for each one that has no quota of its own.
 */
public record QuotaEntity(@Nullable String user, @Nullable String clientId)
    implements Comparable<QuotaEntity> {
  public static final String DEFAULT = "";

  @Override
  public int compareTo(QuotaEntity other) {
    int byUser = compare(user, other.user);
    return byUser != 0 ? byUser : compare(clientId, other.clientId);
  }

  private static int compare(@Nullable String one, @Nullable String other) {
    return one == null || other == null
        ? Boolean.compare(one != null, other != null)
        : one.compareTo(other);
  }
}
