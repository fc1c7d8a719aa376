package dev.freshet.server.controls;

import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.acl.Operation;
import dev.freshet.server.security.acl.ResourceType;

/**
 * How far a group has come in a partition.
 *
 * @param committedOffset -1 if it has none
 * @param stableOffset where the first open transaction begins, or else the end
 * @param endOffset the high watermark
 * @param lag the offsets from the first record that the group has yet to commit to the end. Markers
 *     and aborted records before that one do not count, as no consumer is handed them.
 * @param commitPending whether an open transaction holds a later commit
 */
public record Position(
    String topic,
    int partition,
    long committedOffset,
    long stableOffset,
    long endOffset,
    long lag,
    boolean commitPending) {

  /** Whether somebody may know of its topic. */
  public boolean isSeenBy(Access access) {
    return access.may(Operation.DESCRIBE, ResourceType.TOPIC, topic);
  }
}
