package dev.freshet.server.group.registry;

import org.jspecify.annotations.Nullable;

/**
 * Who a request says it comes from.
 *
 * @param memberId empty for a client outside the group
 * @param instanceId set by static members
 * @param generation or the member epoch; negative for a client outside the group
 * @param knowsMemberEpochs false for a request too old to be told that an epoch is stale
 */
public record MemberClaim(
    String memberId, @Nullable String instanceId, int generation, boolean knowsMemberEpochs) {

  public MemberClaim(String memberId, @Nullable String instanceId, int generation) {
    this(memberId, instanceId, generation, true);
  }
}
