package dev.freshet.storage.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream.BLOCKSIZE;
import net.jpountz.lz4.LZ4FrameOutputStream.FLG.Bits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.xerial.snappy.Snappy;

/** The forms that other clients than Java's give to their data. */
class DecompressorTest {
  private static final byte[] TEXT = "the quick brown fox ".repeat(20_000).getBytes(UTF_8);

  @Test
  void snappyMayBeOneRawBlock() throws IOException {
    assertThat(decompress(Codec.SNAPPY, Snappy.compress(TEXT))).isEqualTo(TEXT);
  }

  @Test
  void aSnappyBlockThatClaimsAGigabyteIsRefused() {
    byte[] block = {(byte) 0x80, (byte) 0x80, (byte) 0x80, (byte) 0x80, 0x04, 0, 0};

    assertThatThrownBy(() -> decompress(Codec.SNAPPY, block))
        .hasMessageContaining("impossible size");
  }

  @ParameterizedTest
  @EnumSource(
      value = Codec.class,
      names = {"GZIP", "SNAPPY", "ZSTD"})
  void severalFramesAreReadInTurn(Codec codec) throws IOException {
    var frames = new ByteArrayOutputStream();
    for (int half = 0; half < 2; half++) {
      try (OutputStream out = Compression.atDefaultLevel(codec).compressInto(frames)) {
        out.write(TEXT, half * TEXT.length / 2, TEXT.length / 2);
      }
    }

    assertThat(decompress(codec, frames.toByteArray())).isEqualTo(TEXT);
  }

  @Test
  void lz4MayHaveLargeBlocksASizeAndChecksums() throws IOException {
    byte[] frame = lz4WithEverything();
    assertThat(decompress(Codec.LZ4, frame)).isEqualTo(TEXT);

    frame[frame.length - 1] ^= 1;
    assertThatThrownBy(() -> decompress(Codec.LZ4, frame)).hasMessageContaining("checksum");
  }

  @Test
  void lz4WithLinkedBlocksIsRefused() throws IOException {
    byte[] frame = lz4WithEverything();
    frame[4] ^= 0x20;

    assertThatThrownBy(() -> decompress(Codec.LZ4, frame)).hasMessageContaining("linked blocks");
  }

  private static byte[] lz4WithEverything() throws IOException {
    var frame = new ByteArrayOutputStream();
    try (var out =
        new LZ4FrameOutputStream(
            frame,
            BLOCKSIZE.SIZE_4MB,
            TEXT.length,
            Bits.BLOCK_INDEPENDENCE,
            Bits.CONTENT_SIZE,
            Bits.BLOCK_CHECKSUM,
            Bits.CONTENT_CHECKSUM)) {
      out.write(TEXT);
    }
    return frame.toByteArray();
  }

  private static byte[] decompress(Codec codec, byte[] compressed) throws IOException {
    var plain = new ByteArrayOutputStream();
    try (Decompressor source = codec.newDecompressor()) {
      source.start(ByteBuffer.wrap(compressed), Long.MAX_VALUE);
      for (int count = source.next(); count > 0; count = source.next()) {
        plain.write(source.chunk(), 0, count);
      }
    }
    return plain.toByteArray();
  }
}
