package dev.freshet.storage.batch;

import static java.util.Objects.requireNonNull;

import dev.freshet.storage.codec.Decompressor;
import dev.freshet.storage.codec.MalformedDataException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Walks the records of one batch and checks their structure, through a window of fixed size. Get
 * one from {@link Decompressors}, use it on one thread, and close it.
 */
public final class RecordReader implements AutoCloseable {
  /** A guess at the memory that a header takes besides its bytes. */
  private static final int HEADER_OBJECT_BYTES = 128;

  private final RecordBatch batch;
  private final Decompressor source;
  private final Runnable release;
  private final int count;
  private final long baseTimestamp;

  private byte[] window;
  private int at;
  private int end;

  /** How many decompressed bytes came before the window. */
  private long windowStart;

  private int recordsRead;
  private int sizeBytes;
  private long recordEnd;
  private int offsetDelta;
  private long timestampDelta;
  private int keyLength;
  private int valueLength;
  private int headersInRecord;

  RecordReader(RecordBatch batch, Decompressor source, Runnable release) {
    this.batch = batch;
    this.source = source;
    this.release = release;
    count = batch.recordCount();
    baseTimestamp = batch.baseTimestamp();
    window = source.chunk();
  }

  /** Moves to the next record without copying any of it; false after the last. */
  public boolean skim() throws IOException {
    if (!begin()) {
      return false;
    }
    keyLength = length();
    skip(keyLength);
    valueLength = length();
    skip(valueLength);
    skipHeaders();
    return true;
  }

  /** Moves to the next record and copies it out; null after the last. */
  public @Nullable LogRecord read() throws IOException {
    return read(Long.MAX_VALUE);
  }

  /**
   * As {@link #read()}, in bounded memory: the key and the value are each cut to a size, and the
   * headers end before the one that would take them past it.
   */
  public @Nullable LogRecord read(long maxBytes) throws IOException {
    if (!begin()) {
      return null;
    }
    keyLength = length();
    ByteBuffer key = copyStart(keyLength, maxBytes);
    valueLength = length();
    ByteBuffer value = copyStart(valueLength, maxBytes);
    List<LogRecord.Header> headers = new ArrayList<>(0);
    headersInRecord = headerCount();
    long room = maxBytes;
    for (int left = headersInRecord; left > 0; left--) {
      int nameLength = headerKeyLength();
      room -= HEADER_OBJECT_BYTES + (long) nameLength;
      ByteBuffer name = copyStart(nameLength, room < 0 ? 0 : nameLength);
      int length = length();
      room -= Math.max(length, 0);
      ByteBuffer content = copyStart(length, room < 0 ? 0 : length);
      if (room >= 0) {
        headers.add(new LogRecord.Header(requireNonNull(name), content));
      }
    }
    requireRecordEnd();
    return new LogRecord(offset(), timestamp(), key, value, headers);
  }

  public int offsetDelta() {
    return offsetDelta;
  }

  public long offset() {
    return batch.baseOffset() + offsetDelta;
  }

  /** The timestamp that consumers see. */
  public long timestamp() {
    return batch.hasLogAppendTime() ? batch.maxTimestamp() : createTime();
  }

  /** The timestamp that the producer gave. */
  long createTime() {
    return baseTimestamp + timestampDelta;
  }

  public boolean hasKey() {
    return keyLength >= 0;
  }

  /** Of the whole key; -1 if it is null. */
  public int keyBytes() {
    return keyLength;
  }

  /** Of the whole value; -1 if it is null. */
  public int valueBytes() {
    return valueLength;
  }

  /** How many the record last {@link #read} has, with those that were left out. */
  public int headersInRecord() {
    return headersInRecord;
  }

  public int recordBytes() {
    return sizeBytes;
  }

  long decompressedBytes() {
    return source.producedBytes();
  }

  /** Writes out all the records as they are, decompressed, instead of reading them. */
  void transferTo(OutputStream out) throws IOException {
    while (refill()) {
      out.write(window, 0, end);
    }
  }

  @Override
  public void close() {
    release.run();
  }

  private boolean begin() throws IOException {
    if (recordsRead >= count) {
      if (at < end || refill()) {
        throw new MalformedDataException(
            "Bytes follow the " + count + " records that the batch states");
      }
      return false;
    }
    recordsRead++;
    sizeBytes = varint();
    recordEnd = windowStart + at + sizeBytes;
    nextByte(); // Attributes, of which none is defined.
    timestampDelta = varlong();
    offsetDelta = varint();
    return true;
  }

  private void skipHeaders() throws IOException {
    for (int left = headerCount(); left > 0; left--) {
      skip(headerKeyLength());
      skip(length());
    }
    requireRecordEnd();
  }

  private void requireRecordEnd() throws MalformedDataException {
    if (windowStart + at != recordEnd) {
      throw malformed("is not of its stated size");
    }
  }

  private int headerCount() throws IOException {
    int headers = varint();
    if (headers < 0) {
      throw malformed("has a negative number of headers");
    }
    return headers;
  }

  private int headerKeyLength() throws IOException {
    int length = length();
    if (length < 0) {
      throw malformed("has a header without a key");
    }
    return length;
  }

  /** The length of a field of this record; -1 stands for null. */
  private int length() throws IOException {
    int length = varint();
    if (length < -1 || length > recordEnd - windowStart - at) {
      throw malformed("has a field that does not fit in it");
    }
    return length;
  }

  private void skip(int length) throws IOException {
    int left = length;
    while (left > end - at) {
      left -= end - at;
      requireMore();
    }
    at += Math.max(left, 0);
  }

  private @Nullable ByteBuffer copyStart(int length, long maxBytes) throws IOException {
    int kept = (int) Math.min(length, maxBytes);
    ByteBuffer start = copy(kept);
    skip(length - kept);
    return start;
  }

  private @Nullable ByteBuffer copy(int length) throws IOException {
    if (length < 0) {
      return null;
    }
    // The array grows with the bytes that are really there, whatever the length claims.
    byte[] copied = new byte[Math.min(length, window.length)];
    for (int done = 0; done < length; ) {
      if (at == end) {
        requireMore();
      }
      int step = Math.min(length - done, end - at);
      if (done + step > copied.length) {
        copied = Arrays.copyOf(copied, (int) Math.min(length, 2L * (done + step)));
      }
      System.arraycopy(window, at, copied, done, step);
      at += step;
      done += step;
    }
    return ByteBuffer.wrap(copied);
  }

  private int varint() throws IOException {
    int next = nextByte();
    int raw = next & 0x7F;
    for (int shift = 7; next < 0; shift += 7) {
      next = nextByte();
      if (shift == 28 && (next & 0xF0) != 0) {
        throw malformed("has a number that is too long");
      }
      raw |= (next & 0x7F) << shift;
    }
    return (raw >>> 1) ^ -(raw & 1);
  }

  private long varlong() throws IOException {
    int next = nextByte();
    long raw = next & 0x7F;
    for (int shift = 7; next < 0; shift += 7) {
      next = nextByte();
      if (shift == 63 && (next & 0xFE) != 0) {
        throw malformed("has a number that is too long");
      }
      raw |= (next & 0x7FL) << shift;
    }
    return (raw >>> 1) ^ -(raw & 1);
  }

  private int nextByte() throws IOException {
    if (at == end) {
      requireMore();
    }
    return window[at++];
  }

  private void requireMore() throws IOException {
    if (!refill()) {
      throw malformed("is cut short or missing");
    }
  }

  private boolean refill() throws IOException {
    windowStart += end;
    at = 0;
    end = source.next();
    window = source.chunk();
    return end > 0;
  }

  private MalformedDataException malformed(String fault) {
    return new MalformedDataException("Record " + (recordsRead - 1) + " of the batch " + fault);
  }
}
