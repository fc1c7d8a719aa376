package dev.freshet.server.group.record;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a member of a consumer group says about itself.
 *
 * @param instanceId set by a static member
 * @param regex the pattern of further topics that it subscribes to; empty for none
 * @param assignor the assignor that it votes for, if any
 * @param classic set if it speaks the classic protocol
 */
public record MemberMetadata(
    @Nullable String instanceId,
    @Nullable String rackId,
    String clientId,
    String clientHost,
    Set<String> topicNames,
    String regex,
    int rebalanceTimeoutMs,
    @Nullable String assignor,
    @Nullable Classic classic) {
  public static final MemberMetadata BLANK =
      new MemberMetadata(null, null, "", "", Set.of(), "", -1, null, null);

  /** What a JoinGroup adds. The protocols are in order of preference, each with its metadata. */
  public record Classic(int sessionTimeoutMs, Map<String, byte[]> protocols) {}
}
