package dev.freshet.storage.batch;

import dev.freshet.storage.codec.Codec;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Collects a batch: a copy of a header, then whatever is written, up to a limit. */
final class BatchBytes extends OutputStream {
  private final int limitBytes;
  private byte[] bytes = new byte[256];
  private int size = RecordBatch.HEADER_BYTES;
  private boolean overflowed;

  BatchBytes(RecordBatch header, int limitBytes) {
    this.limitBytes = limitBytes;
    header.bytes().get(bytes, 0, RecordBatch.HEADER_BYTES);
  }

  @Override
  public void write(int value) {
    if (makeRoom(1)) {
      bytes[size++] = (byte) value;
    }
  }

  @Override
  public void write(byte[] source, int offset, int length) {
    if (makeRoom(length)) {
      System.arraycopy(source, offset, bytes, size, length);
      size += length;
    }
  }

  private boolean makeRoom(int length) {
    overflowed |= length > limitBytes - size;
    if (!overflowed && size + length > bytes.length) {
      bytes = Arrays.copyOf(bytes, (int) Math.min(limitBytes, Math.max(size + length, 2L * size)));
    }
    return !overflowed;
  }

  int sizeBytes() {
    return size;
  }

  /** Whether bytes were dropped at the limit. */
  boolean overflowed() {
    return overflowed;
  }

  /** The batch, still with the checksum of the header that was copied. */
  RecordBatch asBatch(Codec codec, int recordCount) {
    RecordBatch batch = new RecordBatch(ByteBuffer.wrap(bytes, 0, size));
    batch.setRecords(codec, recordCount);
    return batch;
  }
}
