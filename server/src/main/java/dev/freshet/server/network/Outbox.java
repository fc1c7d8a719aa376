package dev.freshet.server.network;

import dev.freshet.server.api.SlicedRecords;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import java.nio.ByteBuffer;
import org.apache.kafka.common.protocol.Writable;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a connection's answers one after another into a buffer, so that many leave in one write,
 * and counts what the socket has not yet taken. Netty's own count leaves out file regions. The
 * connection's event loop owns it.
 */
final class Outbox implements Writable {
  private static final int MIN_BUFFER_BYTES = 1024;

  private final Channel channel;
  private final int maxCopiedBytes;
  private final Runnable onSent;
  private @Nullable ByteBuf buffer;

  private long unflushedBytes;
  private long unflushedFileBytes;
  private long unsentBytes;
  private long unsentFileBytes;

  /** What is left to encode of the current answer, apart from its regions. */
  private int expectedBytes;

  /** {@code onSent} runs when a flush that had to wait for the socket is through. */
  Outbox(Channel channel, boolean usesTls, Runnable onSent) {
    maxCopiedBytes = usesTls ? RegionCopier.MAX_HELD_BYTES : 0;
    this.channel = channel;
    this.onSent = onSent;
  }

  void add(Answer answer, long fileBytes) {
    unflushedBytes += answer.sizeBytes();
    unflushedFileBytes += fileBytes;
    // With regions the answer is cut into several buffers, each of which grows as it needs to.
    expectedBytes = fileBytes == 0 ? answer.sizeBytes() : 0;
    buffer().ensureWritable(expectedBytes);
    answer.writeTo(this);
  }

  /** All that was added and has not reached the socket. */
  long pendingBytes() {
    return unflushedBytes + unsentBytes;
  }

  /** The part of that which takes memory. */
  long heldBytes() {
    return pendingBytes() - unflushedFileBytes - Math.max(0, unsentFileBytes - maxCopiedBytes);
  }

  void flush() {
    if (unflushedBytes == 0) {
      return;
    }
    long bytes = unflushedBytes;
    long fileBytes = unflushedFileBytes;
    unflushedBytes = 0;
    unflushedFileBytes = 0;
    ChannelFuture sent = channel.writeAndFlush(takeBuffer());
    if (!sent.isDone()) {
      unsentBytes += bytes;
      unsentFileBytes += fileBytes;
      sent.addListener(
          outcome -> {
            unsentBytes -= bytes;
            unsentFileBytes -= fileBytes;
            onSent.run();
          });
    }
  }

  /** Drops what has not been handed to Netty. */
  void clear() {
    takeBuffer().release();
    unflushedBytes = 0;
    unflushedFileBytes = 0;
  }

  private ByteBuf buffer() {
    if (buffer == null) {
      buffer = channel.alloc().ioBuffer(Math.max(MIN_BUFFER_BYTES, expectedBytes));
    }
    return buffer;
  }

  private ByteBuf takeBuffer() {
    ByteBuf taken = buffer == null ? Unpooled.EMPTY_BUFFER : buffer;
    buffer = null;
    return taken;
  }

  @Override
  @SuppressWarnings(
      "FutureReturnValueIgnored") // With the void promise, a failure closes the channel.
  public void writeRecords(BaseRecords records) {
    if (records instanceof SlicedRecords sliced) {
      channel.write(takeBuffer(), channel.voidPromise());
      channel.write(new SegmentRegion(sliced.take()), channel.voidPromise());
    } else if (records.sizeInBytes() > 0) {
      writeByteBuffer(((MemoryRecords) records).buffer());
    }
  }

  @Override
  public void writeByte(byte value) {
    buffer().writeByte(value);
  }

  @Override
  public void writeShort(short value) {
    buffer().writeShort(value);
  }

  @Override
  public void writeInt(int value) {
    buffer().writeInt(value);
  }

  @Override
  public void writeLong(long value) {
    buffer().writeLong(value);
  }

  @Override
  public void writeDouble(double value) {
    buffer().writeDouble(value);
  }

  @Override
  public void writeByteArray(byte[] bytes) {
    buffer().writeBytes(bytes);
  }

  @Override
  public void writeByteBuffer(ByteBuffer bytes) {
    buffer().writeBytes(bytes.duplicate());
  }

  @Override
  public void writeUnsignedVarint(int value) {
    writeUnsigned(Integer.toUnsignedLong(value));
  }

  @Override
  public void writeVarint(int value) {
    writeVarlong(value);
  }

  @Override
  public void writeVarlong(long value) {
    writeUnsigned((value << 1) ^ (value >> 63));
  }

  private void writeUnsigned(long value) {
    long rest = value;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      buffer().writeByte((int) (rest & 0x7F) | 0x80);
    }
    buffer().writeByte((int) rest);
  }
}
