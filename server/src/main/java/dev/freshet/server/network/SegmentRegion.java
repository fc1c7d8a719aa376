package dev.freshet.server.network;

import dev.freshet.storage.segment.LogSlice;
import io.netty.channel.DefaultFileRegion;

/**
 * Sends a slice of a segment with sendfile. Releasing it ends the lease and leaves the file open.
 */
final class SegmentRegion extends DefaultFileRegion {
  private final LogSlice slice;

  SegmentRegion(LogSlice slice) {
    super(slice.channel().orElseThrow(), slice.position(), slice.sizeBytes());
    this.slice = slice;
  }

  @Override
  protected void deallocate() {
    slice.close();
  }
}
