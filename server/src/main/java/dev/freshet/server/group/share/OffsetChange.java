package dev.freshet.server.group.share;

import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of altering or deleting a share group's offsets, or of deleting the group.
 *
 * @param untouched the topics that were to be deleted, but in which the group has no offsets
 */
public record OffsetChange(Errors error, @Nullable String message, Set<Uuid> untouched) {
  public static OffsetChange of(Errors error) {
    return new OffsetChange(error, null, Set.of());
  }
}
