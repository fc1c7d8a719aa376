package dev.freshet.storage.codec;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Reads zstd of one or more frames, with or without a stated size. */
final class ZstdDecompressor extends Decompressor {
  /** A context keeps the memory of its window; after more output than this it is replaced. */
  private static final int MAX_KEPT_WINDOW_BYTES = 4 * 1024 * 1024;

  private ZstdDecompressCtx context = new ZstdDecompressCtx();

  // The library streams between direct buffers only.
  private final ByteBuffer output = ByteBuffer.allocateDirect(CHUNK_BYTES);
  private final ByteBuffer staged = ByteBuffer.allocateDirect(CHUNK_BYTES);
  private boolean betweenFrames;

  @Override
  void restart() {
    context.reset();
    staged.limit(0);
    betweenFrames = true;
  }

  @Override
  int decode() throws IOException {
    output.clear();
    while (output.position() == 0) {
      ByteBuffer source = source();
      boolean exhausted = !source.hasRemaining();
      if (exhausted && betweenFrames) {
        return 0;
      }
      try {
        betweenFrames = context.decompressDirectByteBufferStream(output, source);
      } catch (ZstdException e) {
        throw new MalformedDataException("The zstd data is damaged: " + e.getMessage(), e);
      }
      require(!exhausted || betweenFrames || output.position() > 0, "The zstd data ends too soon");
    }
    output.get(0, chunk, 0, output.position());
    return output.position();
  }

  private ByteBuffer source() {
    if (input.isDirect()) {
      return input;
    }
    if (!staged.hasRemaining()) {
      staged.clear().put(take(Math.min(CHUNK_BYTES, input.remaining()))).flip();
    }
    return staged;
  }

  @Override
  public void finish() {
    if (producedBytes() > MAX_KEPT_WINDOW_BYTES) {
      context.close();
      context = new ZstdDecompressCtx();
    }
    super.finish();
  }

  @Override
  public void close() {
    context.close();
  }
}
