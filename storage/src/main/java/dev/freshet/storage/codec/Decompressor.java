package dev.freshet.storage.codec;

import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/** Decompresses one input after another, a chunk at a time. One thread uses it at a time. */
public abstract class Decompressor implements AutoCloseable {
  static final int CHUNK_BYTES = 64 * 1024;
  private static final ByteBuffer NO_INPUT = ByteBuffer.allocate(0);

  ByteBuffer input = NO_INPUT;
  byte[] chunk = new byte[CHUNK_BYTES];
  private long limitBytes;
  private long producedBytes;

  Decompressor() {}

  /** Starts on what remains of a buffer, whose position and byte order are now this object's. */
  public final void start(ByteBuffer compressed, long limitBytes) {
    this.input = compressed;
    this.limitBytes = limitBytes;
    producedBytes = 0;
    restart();
  }

  /** Puts the next bytes at the start of {@link #chunk()} and returns their count; 0 at the end. */
  public final int next() throws IOException {
    int count;
    try {
      count = decode();
    } catch (BufferUnderflowException e) {
      throw new MalformedDataException("The compressed data ends too soon", e);
    }
    requireRoomFor(count);
    producedBytes += count;
    return count;
  }

  public final byte[] chunk() {
    return chunk;
  }

  /** How many bytes this input has given so far. */
  public final long producedBytes() {
    return producedBytes;
  }

  /** Lets go of the input, and of a buffer that it made large. */
  public void finish() {
    input = NO_INPUT;
    if (chunk.length > CHUNK_BYTES) {
      chunk = new byte[CHUNK_BYTES];
    }
  }

  /** Frees native memory. */
  @Override
  public void close() {}

  abstract void restart();

  abstract int decode() throws IOException;

  final void requireRoomFor(long sizeBytes) throws SizeLimitException {
    if (sizeBytes > limitBytes - producedBytes) {
      throw new SizeLimitException(limitBytes);
    }
  }

  /** The next bytes of the input, whose count came from the input itself. */
  final ByteBuffer take(int sizeBytes) {
    if (sizeBytes < 0 || sizeBytes > input.remaining()) {
      throw new BufferUnderflowException();
    }
    ByteBuffer taken = input.slice(input.position(), sizeBytes);
    input.position(input.position() + sizeBytes);
    return taken;
  }

  static void require(boolean condition, String otherwise) throws MalformedDataException {
    if (!condition) {
      throw new MalformedDataException(otherwise);
    }
  }
}
