package dev.freshet.server.metadata;

import java.io.Closeable;
import java.io.IOException;

/** Where the controller keeps its records. An entry is kept whole or not at all. Calls block. */
interface MetadataLog extends Closeable {
  /**
   * Returns once the entry is durable. After a failure, either the entry will never be replayed, or
   * it may be and the log takes no more.
   */
  void append(byte[] entry) throws IOException;

  /** Replaces all entries with one that has the same effect. A failure loses nothing. */
  void compact(byte[] snapshot) throws IOException;
}
