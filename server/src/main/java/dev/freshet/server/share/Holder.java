package dev.freshet.server.share;

import java.util.Comparator;

/**
 * Who owns a share session and the locks taken in it. With the principal in it, no user can act on
 * another's by naming the same member.
 */
public record Holder(String principal, String groupId, String memberId)
    implements Comparable<Holder> {
  private static final Comparator<Holder> ORDER =
      Comparator.comparing(Holder::memberId)
          .thenComparing(Holder::groupId)
          .thenComparing(Holder::principal);

  /** Keeps hash tables quick when clients choose ids that collide. */
  @Override
  public int compareTo(Holder other) {
    return ORDER.compare(this, other);
  }
}
