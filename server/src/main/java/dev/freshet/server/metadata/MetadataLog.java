package dev.freshet.server.metadata;

import java.io.Closeable;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/**
 * Where the metadata is kept: a local file on a single node, the quorum's log in a cluster. Entries
 * are opaque, are kept whole or not at all, and have gapless sequence numbers. An empty log is at
 * sequence 0.
 */
public interface MetadataLog extends Closeable {
  /** Learns what the log holds. It is called in order, and must neither block nor throw. */
  interface Follower {
    /** Replaces all state: at the start, or later on a node that fell far behind. */
    void snapshot(long sequence, ByteBuffer snapshot);

    /** An entry is committed. */
    void entry(long sequence, ByteBuffer entry);

    /** This node began or ceased to lead. It begins only after all earlier entries were given. */
    void leads(boolean leads);

    /** Answers {@link MetadataLog#ask}. Called only on the leading node, from any thread. */
    CompletableFuture<byte[]> answer(byte[] question);
  }

  void follow(Follower follower);

  /**
   * Stores an entry under a sequence number, from any node. Gives false if that number was taken.
   * After a failure the entry may or may not be stored.
   */
  CompletableFuture<Boolean> append(long sequence, byte[] entry);

  /** A sequence that is not below that of any entry committed before the call. */
  CompletableFuture<Long> latestSequence();

  /** Puts a question to the leading node. Fails soon if there is none. */
  CompletableFuture<byte[]> ask(byte[] question);

  /** Lets the log replace its entries up to a sequence with a snapshot. A failure loses nothing. */
  void compact(long sequence, byte[] snapshot);
}
