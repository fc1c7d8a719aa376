package dev.freshet.server.network;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.Queue;
import org.slf4j.LoggerFactory;

/**
 * Turns file regions into buffers for TLS, which cannot use sendfile. It reads a piece only when
 * the socket has taken the ones before, so a connection holds {@link #MAX_HELD_BYTES} however large
 * its answer and however slow its client. The bytes are in the page cache, as they are for
 * sendfile. The connection's event loop owns it.
 */
@SuppressWarnings(
    "FutureReturnValueIgnored") // Writes report to their promise, or close the channel.
final class RegionCopier extends ChannelDuplexHandler {
  private static final int PIECE_BYTES = 64 * 1024;

  /** One piece beyond Netty's high water mark, which is of the same size. */
  static final int MAX_HELD_BYTES = 2 * PIECE_BYTES;

  /** After so many pieces, the other connections of the event loop have a turn. */
  private static final int PIECES_PER_TURN = 16;

  private record Write(Object message, ChannelPromise promise) {}

  private final Queue<Write> waiting = new ArrayDeque<>(2);

  /** Of the region that is first in the queue. */
  private int copiedBytes;

  private boolean draining;
  private boolean turnScheduled;

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    if (waiting.isEmpty() && !(message instanceof SegmentRegion)) {
      context.write(message, promise);
    } else {
      waiting.add(new Write(message, promise));
    }
  }

  @Override
  public void flush(ChannelHandlerContext context) {
    drain(context);
    context.flush();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (!draining && !waiting.isEmpty() && context.channel().isWritable()) {
      continueLater(context);
    }
    context.fireChannelWritabilityChanged();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    discard();
    context.fireChannelInactive();
  }

  private void drain(ChannelHandlerContext context) {
    if (draining) {
      return;
    }
    draining = true;
    try {
      for (int pieces = 0; !waiting.isEmpty() && context.channel().isWritable(); ) {
        Write next = waiting.element();
        if (!(next.message() instanceof SegmentRegion region)) {
          context.write(waiting.remove().message(), next.promise());
        } else if (pieces++ < PIECES_PER_TURN) {
          writePiece(context, region, next.promise());
        } else {
          continueLater(context);
          break;
        }
        if (!context.channel().isWritable()) {
          context.flush();
        }
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(RegionCopier.class)
          .warn("Cannot read records for {}: {}", context.channel().remoteAddress(), e.toString());
      discard();
      context.close();
    } finally {
      draining = false;
    }
    if (!context.channel().isActive()) {
      discard();
    }
  }

  private void writePiece(
      ChannelHandlerContext context, SegmentRegion region, ChannelPromise promise)
      throws IOException {
    int sizeBytes = (int) Math.min(PIECE_BYTES, region.count() - copiedBytes);
    ByteBuf piece = region.copy(copiedBytes, sizeBytes, context.alloc());
    copiedBytes += sizeBytes;
    boolean last = copiedBytes == region.count();
    if (last) {
      waiting.remove();
      copiedBytes = 0;
      region.release();
    }
    context.write(piece, last ? promise : context.voidPromise());
  }

  private void continueLater(ChannelHandlerContext context) {
    if (!turnScheduled) {
      turnScheduled = true;
      new LoopExecutor(context.executor())
          .execute(
              () -> {
                turnScheduled = false;
                flush(context);
              });
    }
  }

  private void discard() {
    for (Write write = waiting.poll(); write != null; write = waiting.poll()) {
      ReferenceCountUtil.release(write.message());
      write.promise().tryFailure(new ClosedChannelException());
    }
    copiedBytes = 0;
  }
}
