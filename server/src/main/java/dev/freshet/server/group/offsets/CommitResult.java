package dev.freshet.server.group.offsets;

import java.util.Set;
import org.apache.kafka.common.protocol.Errors;

/**
 * The outcome of a commit.
 *
 * @param error applies to every entry
 * @param oversized the entries, by position, that were left out for the length of their metadata
 */
public record CommitResult(Errors error, Set<Integer> oversized) {
  public static CommitResult failed(Errors error) {
    return new CommitResult(error, Set.of());
  }

  public Errors errorOf(int entry) {
    return oversized.contains(entry) ? Errors.OFFSET_METADATA_TOO_LARGE : error;
  }
}
