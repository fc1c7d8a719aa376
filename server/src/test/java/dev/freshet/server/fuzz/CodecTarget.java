package dev.freshet.server.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.codec.Codec;
import dev.freshet.storage.codec.Compression;
import dev.freshet.storage.codec.Decompressor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Fuzzes the decompressor that the property {@code codec} names. It must refuse its input or stay
 * within its limit, and then read sound data as if nothing had happened, since decompressors are
 * pooled.
 */
public final class CodecTarget {
  private static final int LIMIT_BYTES = 1 << 20;
  private static final byte[] TEXT = "one, two, three; ".repeat(20).getBytes(UTF_8);

  private static Decompressor decompressor;
  private static byte[] sound;

  private CodecTarget() {}

  static List<byte[]> seeds(Codec codec) throws IOException {
    byte[] once = compress(codec, TEXT);
    byte[] twice = ByteBuffer.allocate(2 * once.length).put(once).put(once).array();
    return List.of(once, twice, compress(codec, new byte[0]), compress(codec, new byte[70_000]));
  }

  public static void fuzzerInitialize() throws IOException {
    Codec codec = Codec.valueOf(System.getProperty("codec"));
    decompressor = codec.newDecompressor();
    sound = compress(codec, TEXT);
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    int producedBytes;
    try {
      producedBytes = decompress(input).length;
    } catch (IOException refused) {
      producedBytes = 0;
    }
    assertThat(producedBytes).isLessThanOrEqualTo(LIMIT_BYTES);
    assertThat(decompress(sound)).isEqualTo(TEXT);
  }

  static byte[] compress(Codec codec, byte[] bytes) throws IOException {
    var compressed = new ByteArrayOutputStream();
    try (var out = Compression.atDefaultLevel(codec).compressInto(compressed)) {
      out.write(bytes);
    }
    return compressed.toByteArray();
  }

  private static byte[] decompress(byte[] input) throws IOException {
    var output = new ByteArrayOutputStream();
    decompressor.start(ByteBuffer.allocateDirect(input.length).put(input).flip(), LIMIT_BYTES);
    try {
      for (int count = decompressor.next(); count > 0; count = decompressor.next()) {
        output.write(decompressor.chunk(), 0, count);
      }
    } finally {
      decompressor.finish();
    }
    return output.toByteArray();
  }
}
