package dev.freshet.storage.segment;

import dev.freshet.storage.disk.SharedFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Objects;
import java.util.Optional;

/**
 * A range of a segment file that starts with a batch and may end inside one. Its lease keeps the
 * bytes readable, whatever retention and compaction do, until it is closed.
 */
public final class LogSlice implements AutoCloseable {
  private final SharedFile.Lease lease;
  private final int position;
  private final int sizeBytes;
  private final boolean more;

  LogSlice(SharedFile.Lease lease, int position, int sizeBytes, boolean more) {
    this.lease = lease;
    this.position = position;
    this.sizeBytes = sizeBytes;
    this.more = more;
  }

  public int position() {
    return position;
  }

  /** Zero if the first batch was larger than the reader would take. */
  public int sizeBytes() {
    return sizeBytes;
  }

  /** Whether the slice comes from a segment that others follow, so waiting cannot enlarge it. */
  public boolean hasLaterSegments() {
    return more;
  }

  /**
   * Some of its batches, as a slice that takes over the lease. This one must not be closed then.
   */
  public LogSlice part(int fromByte, int partBytes) {
    Objects.checkFromIndexSize(fromByte, partBytes, sizeBytes);
    return new LogSlice(lease, position + fromByte, partBytes, more);
  }

  /** The file to send from without copying, if it is a real one. */
  public Optional<FileChannel> channel() {
    return lease.file().channel();
  }

  public ByteBuffer copy() throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(sizeBytes);
    lease.file().read(bytes, position);
    return bytes.flip();
  }

  /** Fills a buffer with the slice's bytes from one of them on. */
  public void read(ByteBuffer into, int fromByte) throws IOException {
    lease.file().read(into, (long) position + fromByte);
  }

  /** Waits until the bytes are in the page cache. */
  public void prefetch() throws IOException {
    lease.file().prefetch(position, sizeBytes);
  }

  @Override
  public void close() {
    lease.close();
  }
}
