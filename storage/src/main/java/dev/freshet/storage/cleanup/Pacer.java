package dev.freshet.storage.cleanup;

import java.io.IOException;

/** Lets whoever runs compaction slow it down or end it. */
@FunctionalInterface
public interface Pacer {
  /**
   * Called after each batch that is read or written. It may pause, or throw to abandon the pass.
   */
  void moved(int sizeBytes) throws IOException;
}
