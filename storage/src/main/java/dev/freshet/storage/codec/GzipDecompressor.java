package dev.freshet.storage.codec;

import java.io.IOException;
import java.nio.ByteOrder;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * Reads gzip of one or more members (RFC 1952). {@code GZIPInputStream} cannot do this job: it
 * recurses for each empty member, and passes over damage that follows the first.
 */
final class GzipDecompressor extends Decompressor {
  private static final int MAGIC_AND_DEFLATE = 0x088B1F;
  private static final int HEADER_CRC = 2;
  private static final int EXTRA = 4;
  private static final int NAME = 8;
  private static final int COMMENT = 16;
  private static final int RESERVED = 0xE0;

  /** Many more would overflow the stack of a Java consumer. */
  private static final int MAX_EMPTY_MEMBERS = 64;

  private final Inflater inflater = new Inflater(true);
  private final CRC32 crc = new CRC32();
  private boolean inMember;
  private int emptyMembers;

  @Override
  void restart() {
    input.order(ByteOrder.LITTLE_ENDIAN);
    inMember = false;
    emptyMembers = 0;
  }

  @Override
  int decode() throws IOException {
    while (inMember || input.hasRemaining()) {
      if (!inMember) {
        readHeader();
      }
      int count = inflate();
      crc.update(chunk, 0, count);
      if (inflater.finished()) {
        readTrailer();
      } else {
        require(count > 0, "The gzip data ends too soon");
      }
      if (count > 0) {
        return count;
      }
    }
    return 0;
  }

  private int inflate() throws MalformedDataException {
    try {
      return inflater.inflate(chunk);
    } catch (DataFormatException e) {
      throw new MalformedDataException("The gzip data is damaged: " + e.getMessage(), e);
    }
  }

  private void readHeader() throws MalformedDataException {
    int start = input.position();
    int first = input.getInt();
    int flags = first >>> 24;
    require(
        (first & 0xFFFFFF) == MAGIC_AND_DEFLATE && (flags & RESERVED) == 0, "The data is not gzip");
    take(6); // Time, compressor flags and operating system.
    if ((flags & EXTRA) != 0) {
      take(Short.toUnsignedInt(input.getShort()));
    }
    skipTextIf((flags & NAME) != 0);
    skipTextIf((flags & COMMENT) != 0);
    if ((flags & HEADER_CRC) != 0) {
      crc.reset();
      crc.update(input.slice(start, input.position() - start));
      require(input.getShort() == (short) crc.getValue(), "The gzip header fails its checksum");
    }
    crc.reset();
    inflater.reset();
    inflater.setInput(input);
    inMember = true;
  }

  private void skipTextIf(boolean present) {
    for (boolean more = present; more; ) {
      more = input.get() != 0;
    }
  }

  private void readTrailer() throws MalformedDataException {
    long sizeBytes = inflater.getBytesWritten();
    require(input.getInt() == (int) crc.getValue(), "The gzip data fails its checksum");
    require(input.getInt() == (int) sizeBytes, "The gzip data is not of its stated size");
    emptyMembers += sizeBytes == 0 ? 1 : 0;
    require(emptyMembers <= MAX_EMPTY_MEMBERS, "The gzip data has too many empty members");
    inMember = false;
  }

  @Override
  public void finish() {
    inflater.reset();
    super.finish();
  }

  @Override
  public void close() {
    inflater.end();
  }
}
