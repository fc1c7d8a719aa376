package dev.freshet.server.group.offsets;

import java.util.Set;
import org.apache.kafka.common.protocol.Errors;

/**
 * The outcome of deleting offsets.
 *
 * @param topicsInUse those whose offsets were kept, because the group consumes them
 */
public record OffsetDeletion(Errors error, Set<String> topicsInUse) {
  public static OffsetDeletion failed(Errors error) {
    return new OffsetDeletion(error, Set.of());
  }
}
