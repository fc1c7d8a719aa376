package dev.freshet.storage.segment;

import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.disk.SharedFile;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Walks the batches in a range of a segment file, under a lease. One thread uses and closes it. */
public final class BatchCursor implements AutoCloseable {
  /** The default index interval and a header: most look-ups need one read. */
  private static final int FIRST_READ_BYTES = 4096 + 2 * RecordBatch.HEADER_BYTES;

  private static final int MAX_READ_AHEAD_BYTES = 128 * 1024;

  private final Path path;
  private final SharedFile.Lease lease;
  private final int endPosition;
  private int position;
  private int nextPosition;

  private ByteBuffer window = ByteBuffer.allocate(0);
  private int windowPosition;
  private int readAheadBytes = FIRST_READ_BYTES;

  public BatchCursor(SharedFile file, int fromPosition, int endPosition) throws IOException {
    this.path = file.path();
    this.lease = file.lease();
    this.endPosition = endPosition;
    position = fromPosition;
    nextPosition = fromPosition;
  }

  /** Moves to the next batch and returns its header, valid until the next call; null at the end. */
  public @Nullable RecordBatch next() throws IOException {
    boolean afterLargeBatch = nextPosition - position > FIRST_READ_BYTES;
    position = nextPosition;
    if (position >= endPosition) {
      return null;
    }
    if (endPosition - position < RecordBatch.HEADER_BYTES) {
      throw damaged("the file ends inside a batch header");
    }
    RecordBatch header = new RecordBatch(load(RecordBatch.HEADER_BYTES, !afterLargeBatch));
    if (!header.isPlausible()) {
      throw damaged("no batch starts there");
    }
    if (header.sizeBytes() > endPosition - position) {
      throw damaged("the file ends inside a batch");
    }
    nextPosition = position + header.sizeBytes();
    return header;
  }

  /** Moves to the first batch that ends at or after an offset; null if there is none. */
  public @Nullable RecordBatch seek(long offset) throws IOException {
    RecordBatch header = next();
    while (header != null && header.lastOffset() < offset) {
      header = next();
    }
    return header;
  }

  /** The whole current batch, with its checksum verified. It supersedes the header. */
  public RecordBatch batch() throws IOException {
    int sizeBytes = nextPosition - position;
    // A damaged length must not size a buffer, so a large batch proves itself piece by piece.
    if (sizeBytes > 8 * MAX_READ_AHEAD_BYTES && !passesChecksumInPieces()) {
      throw damaged("a batch fails its checksum");
    }
    RecordBatch batch = new RecordBatch(load(sizeBytes, true));
    if (!batch.hasValidChecksum()) {
      throw damaged("a batch fails its checksum");
    }
    return batch;
  }

  /** Where the current batch starts, or the end of the range after the last. */
  public int position() {
    return position;
  }

  public DamagedLogException damaged(String fault) {
    return new DamagedLogException(path, position, fault);
  }

  /**
   * Before the first step: whether it will find a batch with this last offset, or nothing at all.
   */
  boolean startsWithBatchEndingAt(long lastOffset) throws IOException {
    if (endPosition - position < RecordBatch.HEADER_BYTES) {
      return position >= endPosition;
    }
    RecordBatch header = new RecordBatch(load(RecordBatch.HEADER_BYTES, true));
    return header.isPlausible() && header.lastOffset() == lastOffset;
  }

  void rewind() {
    position = 0;
    nextPosition = 0;
  }

  /** Ends the walk, and passes its lease to a slice that starts with the current batch. */
  LogSlice toSlice(int sizeBytes, boolean more) {
    return new LogSlice(lease, position, sizeBytes, more);
  }

  @Override
  public void close() {
    lease.close();
  }

  private boolean passesChecksumInPieces() throws IOException {
    int stated = new RecordBatch(load(RecordBatch.HEADER_BYTES, false)).statedChecksum();
    CRC32C crc = new CRC32C();
    ByteBuffer piece = ByteBuffer.allocate(MAX_READ_AHEAD_BYTES);
    for (int at = position + RecordBatch.CHECKSUM_START; at < nextPosition; at += piece.limit()) {
      lease.file().read(piece.clear().limit(Math.min(piece.capacity(), nextPosition - at)), at);
      crc.update(piece.flip());
    }
    return stated == (int) crc.getValue();
  }

  /** The bytes at the current position, read with more behind them if a walk will want those. */
  private ByteBuffer load(int sizeBytes, boolean readAhead) throws IOException {
    if (position < windowPosition || position - windowPosition > window.limit() - sizeBytes) {
      int wanted =
          Math.max(sizeBytes, readAhead ? Math.min(readAheadBytes, endPosition - position) : 0);
      if (readAhead) {
        readAheadBytes = Math.min(2 * readAheadBytes, MAX_READ_AHEAD_BYTES);
      }
      window =
          wanted <= window.capacity() ? window.clear().limit(wanted) : ByteBuffer.allocate(wanted);
      windowPosition = position;
      try {
        lease.file().read(window, position);
      } catch (EOFException e) {
        throw damaged("the file is shorter than it was");
      }
    }
    return window.slice(position - windowPosition, sizeBytes);
  }
}
