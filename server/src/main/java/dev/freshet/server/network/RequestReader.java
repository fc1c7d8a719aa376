package dev.freshet.server.network;

import dev.freshet.server.api.RefusedRequestException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.protocol.Readable;

/**
 * Feeds one frame to the generated message classes, and bounds the objects that they can make of
 * it. A few bytes on the wire can become an object of fifty, so the bound is on fields, not on
 * bytes.
 */
final class RequestReader implements Readable {
  static final int MAX_FIELDS = 1_000_000;

  /** Of strings and byte arrays, that is, of everything but record batches. */
  static final int MAX_COPIED_BYTES = 16 * 1024 * 1024;

  private static final int HEAP_BYTES_PER_FIELD = 48;

  private final ByteBuffer bytes;

  private int fields;
  private int copiedBytes;

  RequestReader(ByteBuffer bytes) {
    this.bytes = bytes;
  }

  /** A generous guess at the heap that the decoded request takes. */
  long heapBytes() {
    return (long) fields * HEAP_BYTES_PER_FIELD + copiedBytes;
  }

  /** The next field, whose read counts toward the bound. */
  private ByteBuffer field() {
    if (++fields > MAX_FIELDS) {
      throw tooManyFields();
    }
    return bytes;
  }

  static RefusedRequestException tooManyFields() {
    return new RefusedRequestException("a request has more than " + MAX_FIELDS + " fields");
  }

  /** The bytes that have not been read. */
  ByteBuffer rest() {
    return bytes;
  }

  @Override
  public byte readByte() {
    return field().get();
  }

  @Override
  public short readShort() {
    return field().getShort();
  }

  @Override
  public int readInt() {
    return field().getInt();
  }

  @Override
  public long readLong() {
    return field().getLong();
  }

  @Override
  public double readDouble() {
    return field().getDouble();
  }

  @Override
  public byte[] readArray(int length) {
    requireBytes(length);
    copiedBytes += length;
    if (copiedBytes > MAX_COPIED_BYTES) {
      throw new RefusedRequestException(
          "a request has more than " + MAX_COPIED_BYTES + " bytes besides its records");
    }
    byte[] array = new byte[length];
    bytes.get(array);
    return array;
  }

  @Override
  public ByteBuffer readByteBuffer(int length) {
    requireBytes(length);
    ByteBuffer slice = bytes.slice(bytes.position(), length);
    bytes.position(bytes.position() + length);
    return slice;
  }

  private void requireBytes(int length) {
    if (length < 0 || length > bytes.remaining()) {
      throw new BufferUnderflowException();
    }
  }

  @Override
  public int readUnsignedVarint() {
    return (int) readUnsigned(Integer.SIZE);
  }

  @Override
  public int readVarint() {
    return (int) unzigzag(readUnsigned(Integer.SIZE));
  }

  @Override
  public long readVarlong() {
    return unzigzag(readUnsigned(Long.SIZE));
  }

  private long readUnsigned(int bits) {
    int next = field().get();
    long value = next & 0x7F;
    for (int shift = 7; next < 0; shift += 7) {
      if (shift >= bits) {
        throw new IllegalArgumentException("a number is too long");
      }
      next = bytes.get();
      value |= (next & 0x7FL) << shift;
    }
    return value;
  }

  private static long unzigzag(long value) {
    return (value >>> 1) ^ -(value & 1);
  }

  @Override
  public int remaining() {
    return bytes.remaining();
  }

  @Override
  public Readable slice() {
    return new RequestReader(bytes.slice());
  }

  /** Passes over the tagged fields of a header, of which none is defined. */
  void skipTaggedFields() {
    int count = readUnsignedVarint();
    if (count < 0 || count > MessageUtil.MAX_TAGGED_FIELD_COUNT) {
      throw new IllegalArgumentException("it states " + count + " tagged fields");
    }
    for (int left = count; left > 0; left--) {
      readUnsignedVarint();
      readByteBuffer(readUnsignedVarint());
    }
  }
}
