package dev.freshet.server.network;

import dev.freshet.storage.segment.LogSlice;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.DefaultFileRegion;
import java.io.IOException;

/**
 * Sends a slice of a segment with sendfile. Releasing it ends the lease and leaves the file open.
 */
final class SegmentRegion extends DefaultFileRegion {
  private final LogSlice slice;

  SegmentRegion(LogSlice slice) {
    super(slice.channel().orElseThrow(), slice.position(), slice.sizeBytes());
    this.slice = slice;
  }

  /** A part of the region, for a connection that cannot use sendfile. */
  ByteBuf copy(int fromByte, int sizeBytes, ByteBufAllocator allocator) throws IOException {
    ByteBuf piece = allocator.directBuffer(sizeBytes);
    try {
      slice.read(piece.nioBuffer(0, sizeBytes), fromByte);
      return piece.writerIndex(sizeBytes);
    } catch (IOException e) {
      piece.release();
      throw e;
    }
  }

  @Override
  protected void deallocate() {
    slice.close();
  }
}
