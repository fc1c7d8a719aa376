package dev.freshet.server.network;

import dev.freshet.server.api.RefusedRequestException;
import dev.freshet.server.security.sasl.SaslSession;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a connection's input into length-prefixed frames. A frame that came in one read is a slice
 * of that read; others are gathered in a buffer that grows with the bytes that really arrive, not
 * with the stated length. The connection's event loop owns it.
 */
final class Framer {
  /**
   * A frame up to this size is gathered without asking, so small requests never wait for memory.
   */
  private static final int FIRST_STEP_BYTES = 64 * 1024;

  /** Enough for the largest request that stock producers send by default. */
  private static final int SECOND_STEP_BYTES = 2 * 1024 * 1024;

  private static final int MIN_FRAME_BYTES = 8;

  private final ByteBufAllocator allocator;
  private final int maxFrameBytes;
  private final @Nullable SaslSession session;
  private final MemoryBudget budget;
  private final Runnable wake;
  private final Queue<ByteBuf> reads = new ArrayDeque<>(2);
  private long readBytes;

  private int prefixBytes;
  private int frameBytes;
  private @Nullable ByteBuf gathered;
  private @Nullable ByteBuf putBack;
  private boolean claimedOverdraft;

  /** {@code wake} runs, on any thread, when a frame that waits for memory may overdraw. */
  Framer(
      ByteBufAllocator allocator,
      int maxFrameBytes,
      @Nullable SaslSession session,
      MemoryBudget budget,
      Runnable wake) {
    this.allocator = allocator;
    this.maxFrameBytes = maxFrameBytes;
    this.session = session;
    this.budget = budget;
    this.wake = wake;
  }

  /** Takes ownership of a read. */
  void add(ByteBuf read) {
    reads.add(read);
    readBytes += read.capacity();
  }

  /** Whether input is waiting; after {@link #next} gave null, it is waiting for memory. */
  boolean hasInput() {
    return !reads.isEmpty() || putBack != null;
  }

  long heldBytes() {
    return readBytes
        + (gathered == null ? 0 : gathered.capacity())
        + (putBack == null ? 0 : putBack.capacity());
  }

  /** Takes back the last frame, for {@link #next} to give again. */
  void putBack(ByteBuf frame) {
    putBack = frame;
  }

  /** The next frame without its prefix, for the caller to release; null if none is whole. */
  @Nullable ByteBuf next() {
    if (putBack != null) {
      ByteBuf frame = putBack;
      putBack = null;
      return frame;
    }
    for (ByteBuf read = reads.peek(); read != null; read = reads.peek()) {
      ByteBuf frame = null;
      if (prefixBytes < Integer.BYTES) {
        readPrefix(read);
      } else if (gathered == null && read.readableBytes() >= frameBytes) {
        frame = read.readRetainedSlice(frameBytes);
      } else {
        ByteBuf target = makeRoom();
        if (target == null) {
          return null;
        }
        target.writeBytes(read, Math.min(read.readableBytes(), target.writableBytes()));
        frame = target.readableBytes() == frameBytes ? target : null;
      }
      if (!read.isReadable()) {
        readBytes -= read.capacity();
        reads.remove().release();
      }
      if (frame != null) {
        gathered = null;
        prefixBytes = 0;
        return frame;
      }
    }
    return null;
  }

  private void readPrefix(ByteBuf read) {
    if (prefixBytes == 0 && read.readableBytes() >= Integer.BYTES) {
      frameBytes = read.readInt();
      prefixBytes = Integer.BYTES;
    }
    for (; prefixBytes < Integer.BYTES && read.isReadable(); prefixBytes++) {
      frameBytes = frameBytes << Byte.SIZE | read.readUnsignedByte();
    }
    if (prefixBytes == Integer.BYTES) {
      checkSize();
    }
  }

  private void checkSize() {
    int minBytes = session != null && session.awaitsBareToken() ? 1 : MIN_FRAME_BYTES;
    int maxBytes =
        session == null ? maxFrameBytes : Math.min(maxFrameBytes, session.maxFrameBytes());
    if (frameBytes >= minBytes && frameBytes <= maxBytes) {
      return;
    }
    throw new RefusedRequestException(
        frameBytes >>> 16 == 0x1603
            ? "the client speaks TLS, and this listener does not"
            : "a request states a size of "
                + frameBytes
                + (maxBytes < maxFrameBytes
                    ? " bytes before a login; sasl.server.max.receive.size is "
                    : " bytes; socket.request.max.bytes is ")
                + maxBytes);
  }

  /** The gathering buffer with room for more; null if it must wait for memory. */
  private @Nullable ByteBuf makeRoom() {
    if (gathered != null && gathered.isWritable()) {
      return gathered;
    }
    long stepBytes =
        gathered == null ? FIRST_STEP_BYTES : Math.max(SECOND_STEP_BYTES, 2L * gathered.capacity());
    int capacity = (int) Math.min(frameBytes, stepBytes);
    if (frameBytes > FIRST_STEP_BYTES && !budget.hasRoomFor(capacity - heldBytes())) {
      claimedOverdraft = true;
      if (!budget.overdraft().claim(wake, frameBytes)) {
        return null;
      }
    }
    gathered =
        gathered == null
            ? allocator.directBuffer(capacity, frameBytes)
            : gathered.capacity(capacity);
    return gathered;
  }

  boolean hasOverdraft() {
    return claimedOverdraft && budget.overdraft().isHeldBy(wake);
  }

  /** The last frame's memory is free, so another connection may overdraw. */
  void frameReleased() {
    if (claimedOverdraft) {
      claimedOverdraft = false;
      budget.overdraft().withdraw(wake);
    }
  }

  /** Drops all input. */
  void clear() {
    reads.forEach(ByteBuf::release);
    reads.clear();
    readBytes = 0;
    if (gathered != null) {
      gathered.release();
      gathered = null;
    }
    if (putBack != null) {
      putBack.release();
      putBack = null;
    }
    frameReleased();
  }
}
