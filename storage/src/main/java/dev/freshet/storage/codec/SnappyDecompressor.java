package dev.freshet.storage.codec;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.xerial.snappy.Snappy;

/** Reads snappy as one raw block, as librdkafka writes it, or in Java's xerial framing. */
final class SnappyDecompressor extends Decompressor {
  private static final long XERIAL_MAGIC = 0x82534E4150505900L;
  private static final int XERIAL_HEADER_BYTES = 16;

  /** The format's densest element gives 64 bytes for 3. */
  private static final int MAX_RATIO = 22;

  private final byte[] reusedBlock = new byte[CHUNK_BYTES];
  private boolean framed;

  @Override
  void restart() {
    framed = atXerialHeader();
  }

  @Override
  int decode() throws IOException {
    while (input.hasRemaining()) {
      if (framed && atXerialHeader()) {
        take(Long.BYTES);
        require(input.getInt() >= 1, "The snappy framing has an unknown version");
        input.getInt(); // The oldest compatible version, which Java consumers ignore too.
        continue;
      }
      int count = decodeBlock(take(framed ? input.getInt() : input.remaining()));
      if (count > 0) {
        return count;
      }
    }
    return 0;
  }

  private boolean atXerialHeader() {
    return input.remaining() >= XERIAL_HEADER_BYTES
        && input.getLong(input.position()) == XERIAL_MAGIC;
  }

  private int decodeBlock(ByteBuffer compressed) throws IOException {
    int length = compressed.remaining();
    byte[] block = length <= reusedBlock.length ? reusedBlock : new byte[length];
    compressed.get(block, 0, length);
    // The library trusts the output array to be of the stated size, and the input can state any.
    int stated = Snappy.uncompressedLength(block, 0, length);
    requireRoomFor(Integer.toUnsignedLong(stated));
    require(
        stated >= 0 && stated <= (long) length * MAX_RATIO,
        "A snappy block states an impossible size");
    if (stated > chunk.length) {
      chunk = new byte[stated];
    }
    return Snappy.uncompress(block, 0, length, chunk, 0);
  }
}
