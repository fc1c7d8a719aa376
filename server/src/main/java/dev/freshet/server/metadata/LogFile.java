package dev.freshet.server.metadata;

import dev.freshet.server.runtime.StartupException;
import dev.freshet.storage.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The content of the local metadata log, and its layout.
 *
 * <p>The file starts with a magic number and a format version, both int32. Each entry has an int32
 * length, a CRC-32C of its payload, a CRC-32C of those two and of its int64 position, and then the
 * payload. The header's own checksum lets a reader recognise entries beyond damage.
 *
 * <p>The first entry comes into being with the file, by a rename, and each later one is synced
 * before the next is written. So a crash can tear only the last, and never the first: a bad entry
 * anywhere else is damage.
 *
 * @param tornTail what follows the last whole entry
 */
record LogFile(List<Entry> entries, int wholeBytes, ByteBuffer tornTail) {
  static final String NAME = "metadata.log";

  private static final int MAGIC = 0x46524d44; // "FRMD"
  private static final int FORMAT_VERSION = 1;
  private static final int FILE_HEADER_BYTES = 8;
  private static final int ENTRY_HEADER_BYTES = 12;

  record Entry(int position, ByteBuffer payload) {}

  /** The bytes of a file that holds one entry. */
  static ByteBuffer startingWith(byte[] payload) {
    ByteBuffer entry = frame(payload, FILE_HEADER_BYTES);
    return ByteBuffer.allocate(FILE_HEADER_BYTES + entry.remaining())
        .putInt(MAGIC)
        .putInt(FORMAT_VERSION)
        .put(entry)
        .flip();
  }

  /** The bytes of an entry that is to be written at a position. */
  static ByteBuffer frame(byte[] payload, long position) {
    int payloadCrc = crc(ByteBuffer.wrap(payload));
    return ByteBuffer.allocate(ENTRY_HEADER_BYTES + payload.length)
        .putInt(payload.length)
        .putInt(payloadCrc)
        .putInt(headerCrc(payload.length, payloadCrc, position))
        .put(payload)
        .flip();
  }

  /** Reads and checks the file, changing nothing. A missing file has no entries. */
  static LogFile read(Disk disk, Path file) throws IOException, StartupException {
    if (!disk.exists(file)) {
      return new LogFile(List.of(), 0, ByteBuffer.allocate(0));
    }
    ByteBuffer content = ByteBuffer.wrap(disk.readAll(file));
    if (content.limit() < FILE_HEADER_BYTES || content.getInt(0) != MAGIC) {
      throw damaged(file, 0);
    }
    if (content.getInt(4) != FORMAT_VERSION) {
      throw new StartupException(
          "Cannot read %s: it has format version %d, and this Freshet knows only %d. Run the newer Freshet that wrote it."
              .formatted(file, content.getInt(4), FORMAT_VERSION));
    }
    List<Entry> entries = new ArrayList<>();
    int position = FILE_HEADER_BYTES;
    for (ByteBuffer payload; (payload = payloadAt(content, position)) != null; ) {
      entries.add(new Entry(position, payload));
      position += ENTRY_HEADER_BYTES + payload.remaining();
    }
    if (entries.isEmpty() || anythingWrittenAfter(content, position)) {
      throw damaged(file, position);
    }
    return new LogFile(entries, position, content.slice(position, content.limit() - position));
  }

  private static @Nullable ByteBuffer payloadAt(ByteBuffer content, int position) {
    int length = lengthAt(content, position);
    int start = position + ENTRY_HEADER_BYTES;
    if (length < 0 || length > content.limit() - start) {
      return null;
    }
    ByteBuffer payload = content.slice(start, length);
    return crc(payload.duplicate()) == content.getInt(position + 4) ? payload : null;
  }

  /** Whether the bad entry at a position has a successor, which proves that it was once whole. */
  private static boolean anythingWrittenAfter(ByteBuffer content, int position) {
    int length = lengthAt(content, position);
    if (length >= 0) {
      return length < content.limit() - position - ENTRY_HEADER_BYTES;
    }
    for (int later = position + 1; later < content.limit(); later++) {
      if (lengthAt(content, later) >= 0) {
        return true;
      }
    }
    return false;
  }

  /** The length of the payload if an intact header is at the position, and otherwise -1. */
  private static int lengthAt(ByteBuffer content, int position) {
    if (content.limit() - position < ENTRY_HEADER_BYTES) {
      return -1;
    }
    int length = content.getInt(position);
    int expected = headerCrc(length, content.getInt(position + 4), position);
    return content.getInt(position + 8) == expected ? length : -1;
  }

  private static int headerCrc(int length, int payloadCrc, long position) {
    return crc(ByteBuffer.allocate(16).putInt(length).putInt(payloadCrc).putLong(position).flip());
  }

  private static int crc(ByteBuffer bytes) {
    var crc = new CRC32C();
    crc.update(bytes);
    return (int) crc.getValue();
  }

  private static StartupException damaged(Path file, int position) {
    return new StartupException(
        "Cannot read %s: it is damaged at position %d, and going on would lose topics or configs. Restore the data folder from a backup."
            .formatted(file, position));
  }
}
