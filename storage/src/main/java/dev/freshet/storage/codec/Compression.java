package dev.freshet.storage.codec;

import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.xxhash.XXHashFactory;
import org.xerial.snappy.SnappyOutputStream;

/** A codec and a level, as in Kafka's {@code compression.*.level} settings. */
public record Compression(Codec codec, int level) {
  /** At this level, its default, Kafka uses LZ4's fast compressor. */
  private static final int LZ4_FAST_LEVEL = 9;

  public static Compression atDefaultLevel(Codec codec) {
    return new Compression(
        codec,
        switch (codec) {
          case GZIP -> -1;
          case LZ4 -> LZ4_FAST_LEVEL;
          case ZSTD -> 3;
          case NONE, SNAPPY -> 0;
        });
  }

  /** A stream that compresses in the form that every client reads. Closing it ends the data. */
  public OutputStream compressInto(OutputStream out) throws IOException {
    return switch (codec) {
      case NONE -> out;
      case GZIP -> new BufferedOutputStream(new LevelledGzip(out, level));
      case SNAPPY -> Snappy.into(out);
      case LZ4 -> Lz4.into(out, level);
      case ZSTD -> new BufferedOutputStream(Zstd.into(out, level));
    };
  }

  private static final class LevelledGzip extends GZIPOutputStream {
    LevelledGzip(OutputStream out, int level) throws IOException {
      super(out);
      def.setLevel(level);
    }
  }

  // Each library is named in a class of its own, so that it loads only when it is used.

  private static final class Snappy {
    static OutputStream into(OutputStream out) {
      return new SnappyOutputStream(out);
    }
  }

  private static final class Lz4 {
    static OutputStream into(OutputStream out, int level) throws IOException {
      LZ4Factory factory = LZ4Factory.fastestInstance();
      LZ4Compressor compressor =
          level == LZ4_FAST_LEVEL ? factory.fastCompressor() : factory.highCompressor(level);
      return new LZ4FrameOutputStream(
          out,
          LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB,
          -1,
          compressor,
          XXHashFactory.safeInstance().hash32(),
          LZ4FrameOutputStream.FLG.Bits.BLOCK_INDEPENDENCE);
    }
  }

  private static final class Zstd {
    static OutputStream into(OutputStream out, int level) throws IOException {
      return new ZstdOutputStreamNoFinalizer(out, level);
    }
  }
}
