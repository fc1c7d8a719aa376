package dev.freshet.storage.codec;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;
import net.jpountz.xxhash.StreamingXXHash32;
import net.jpountz.xxhash.XXHash32;
import net.jpountz.xxhash.XXHashFactory;

/**
 * Reads one LZ4 frame of independent blocks, which is all that Java consumers can read. The
 * library's frame stream is not used because it allocates two whole blocks for every batch.
 */
final class Lz4Decompressor extends Decompressor {
  private static final int MAGIC = 0x184D2204;
  private static final int VERSION_1 = 0x40;
  private static final int VERSION_RESERVED_AND_DICTIONARY = 0xC3;
  private static final int INDEPENDENT_BLOCKS = 0x20;
  private static final int BLOCK_CHECKSUMS = 0x10;
  private static final int CONTENT_SIZE = 0x08;
  private static final int CONTENT_CHECKSUM = 0x04;
  private static final int MAX_RATIO = 255;

  private enum Stage {
    HEADER,
    BLOCKS,
    END
  }

  private final LZ4SafeDecompressor blocks = LZ4Factory.fastestInstance().safeDecompressor();
  private final XXHash32 hash = XXHashFactory.safeInstance().hash32();
  private final StreamingXXHash32 contentHash = XXHashFactory.safeInstance().newStreamingHash32(0);
  private Stage stage = Stage.HEADER;
  private int flags;
  private int maxBlockBytes;
  private long contentBytes;

  @Override
  void restart() {
    input.order(ByteOrder.LITTLE_ENDIAN);
    stage = Stage.HEADER;
  }

  @Override
  int decode() throws IOException {
    if (stage == Stage.HEADER) {
      readHeader();
    }
    while (stage == Stage.BLOCKS) {
      int blockHeader = input.getInt();
      if (blockHeader == 0) {
        readTrailer();
      } else {
        int count = decodeBlock(blockHeader & Integer.MAX_VALUE, blockHeader > 0);
        if (count > 0) {
          return count;
        }
      }
    }
    return 0;
  }

  private void readHeader() throws MalformedDataException {
    require(input.getInt() == MAGIC, "The data is not an LZ4 frame");
    int start = input.position();
    flags = input.get();
    int sizeCode = input.get();
    require(
        (flags & VERSION_RESERVED_AND_DICTIONARY) == VERSION_1 && (sizeCode & 0xCF) == 0x40,
        "The LZ4 frame has an unknown version, block size or dictionary");
    require(
        has(INDEPENDENT_BLOCKS),
        "The LZ4 frame has linked blocks, which Java consumers cannot read");
    maxBlockBytes = 1 << (8 + 2 * (sizeCode >> 4));
    contentBytes = has(CONTENT_SIZE) ? input.getLong() : 0;
    int headerHash = hash.hash(input, start, input.position() - start, 0);
    require(input.get() == (byte) (headerHash >> 8), "The LZ4 header fails its checksum");
    contentHash.reset();
    stage = Stage.BLOCKS;
  }

  private int decodeBlock(int length, boolean compressed) throws MalformedDataException {
    require(length <= maxBlockBytes, "An LZ4 block is larger than its frame allows");
    ByteBuffer block = take(length);
    if (has(BLOCK_CHECKSUMS)) {
      require(input.getInt() == hash.hash(block, 0, length, 0), "An LZ4 block fails its checksum");
    }
    int room = (int) Math.min(maxBlockBytes, (long) length * MAX_RATIO + CHUNK_BYTES);
    if (room > chunk.length) {
      chunk = new byte[Math.min(maxBlockBytes, 2 * room)];
    }
    int count = length;
    if (compressed) {
      try {
        count = blocks.decompress(block, 0, length, ByteBuffer.wrap(chunk), 0, room);
      } catch (LZ4Exception e) {
        throw new MalformedDataException("An LZ4 block is damaged", e);
      }
    } else {
      block.get(chunk, 0, length);
    }
    if (has(CONTENT_CHECKSUM)) {
      contentHash.update(chunk, 0, count);
    }
    return count;
  }

  private void readTrailer() throws MalformedDataException {
    if (has(CONTENT_CHECKSUM)) {
      require(input.getInt() == contentHash.getValue(), "The LZ4 data fails its checksum");
    }
    // The reference library takes a size of zero for "not known".
    require(
        contentBytes == 0 || contentBytes == producedBytes(),
        "The LZ4 data is not of its stated size");
    require(!input.hasRemaining(), "Bytes follow the LZ4 frame");
    stage = Stage.END;
  }

  private boolean has(int flag) {
    return (flags & flag) != 0;
  }
}
