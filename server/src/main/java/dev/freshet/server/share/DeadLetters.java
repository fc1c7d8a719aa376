package dev.freshet.server.share;

import dev.freshet.server.partition.Partition;
import dev.freshet.server.sharestate.SharePartitionKey;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Takes the records that a group has given up on to its dead-letter topic. */
public interface DeadLetters {
  /**
   * Sends the first of some letters, which are in the order of their offsets. It does not block.
   *
   * @return how many are dealt with; zero if they are to be sent again later. It never fails.
   */
  CompletableFuture<Integer> send(
      SharePartitionKey key, Partition source, List<DeadLetter> letters);
}
