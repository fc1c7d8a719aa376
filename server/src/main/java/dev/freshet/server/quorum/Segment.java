package dev.freshet.server.quorum;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;

/**
 * One file of Ratis' log, as far as it can be checked without Ratis, which either refuses a torn
 * last entry or silently drops all that follows any damage. After a header, each entry is a varint
 * length, a message and a CRC-32C of both. Zeros may pad the end.
 *
 * @param entries how many are whole
 * @param wholeBytes where they end
 * @param torn whether the remains of an unfinished entry follow
 */
record Segment(Path file, long firstIndex, int entries, int wholeBytes, boolean torn) {
  private static final Pattern NAME =
      Pattern.compile("log_(?:inprogress_(\\d{1,18})|(\\d{1,18})-(\\d{1,18}))");
  private static final String HEADER = "RaftLog1";

  /** Every message starts with its term, which is field 1. */
  private static final byte FIRST_TAG = 0x08;

  static boolean isSegment(String name) {
    return NAME.matcher(name).matches();
  }

  /** Each entry is synced before the next is written, so only the very last can be torn. */
  static Segment check(Path file, byte[] content) throws DamageException {
    Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
    boolean open = name.matches() && name.group(1) != null;
    long firstIndex = Long.parseLong(name.group(open ? 1 : 2));
    int entries = 0;
    int position = 0;
    if (new String(content, 0, Math.min(content.length, HEADER.length()), UTF_8).equals(HEADER)) {
      position = HEADER.length();
      for (int end; (end = endOfEntry(content, position)) > 0; position = end) {
        entries++;
      }
    }
    boolean torn = false;
    boolean more = false;
    for (int later = position; later < content.length && !more; later++) {
      torn |= content[later] != 0;
      more = endOfEntry(content, later) > 0;
    }
    if (more || (!open && firstIndex + entries - 1 != Long.parseLong(name.group(3)))) {
      throw new DamageException(file + " is damaged at position " + position);
    }
    return new Segment(file, firstIndex, entries, position, torn && open);
  }

  /** Where a whole entry that starts at a position ends, or -1 if none does. */
  private static int endOfEntry(byte[] content, int position) {
    if (position >= content.length || content[position] == 0) {
      return -1;
    }
    var in = CodedInputStream.newInstance(content, position, content.length - position);
    int length;
    try {
      length = in.readRawVarint32();
    } catch (IOException e) {
      return -1;
    }
    int start = position + in.getTotalBytesRead();
    if (length <= 0
        || length > content.length - start - Integer.BYTES
        || content[start] != FIRST_TAG) {
      return -1;
    }
    int end = start + length;
    int stored = ByteBuffer.wrap(content).getInt(end);
    return History.checksum(content, position, end - position) == stored ? end + Integer.BYTES : -1;
  }
}
