package dev.freshet.server.advice;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.server.client.KeyHash;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.zip.CRC32;

/**
 * What is kept of a key, however long it is. It is comparable so that keys which were made to
 * collide do not slow a hash map.
 *
 * @param head its first bytes, one to a character
 */
record Key(String head, int length, int murmur2, int crc32, int fnv1a) implements Comparable<Key> {
  private static final int HEAD_BYTES = 64;
  private static final Comparator<Key> ORDER =
      Comparator.comparing(Key::head)
          .thenComparingInt(Key::length)
          .thenComparingInt(Key::murmur2)
          .thenComparingInt(Key::crc32)
          .thenComparingInt(Key::fnv1a);

  static Key of(ByteBuffer bytes) {
    byte[] head = new byte[Math.min(HEAD_BYTES, bytes.remaining())];
    bytes.get(bytes.position(), head);
    var crc = new CRC32();
    crc.update(bytes.duplicate());
    int fnv = 0x811c9dc5;
    for (int at = bytes.position(); at < bytes.limit(); at++) {
      fnv = (fnv ^ Byte.toUnsignedInt(bytes.get(at))) * 0x01000193;
    }
    return new Key(
        new String(head, ISO_8859_1),
        bytes.remaining(),
        KeyHash.of(bytes),
        (int) crc.getValue(),
        fnv);
  }

  /** Safe for a terminal: only what is UTF-8 and visible stands for itself. */
  String text() {
    var text = new StringBuilder();
    ByteBuffer rest = ISO_8859_1.encode(head);
    while (rest.hasRemaining()) {
      CharBuffer decoded = CharBuffer.allocate(HEAD_BYTES);
      boolean malformed = UTF_8.newDecoder().decode(rest, decoded, true).isError();
      decoded.flip().codePoints().forEach(point -> text.append(shown(point)));
      if (malformed) {
        text.append(escaped(rest.get()));
      }
    }
    return length > HEAD_BYTES ? text + "... (" + length + " bytes)" : text.toString();
  }

  private static String shown(int codePoint) {
    String plain = Character.toString(codePoint);
    return switch (Character.getType(codePoint)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR,
          Character.PRIVATE_USE,
          Character.UNASSIGNED ->
          escaped(plain.getBytes(UTF_8));
      default -> plain.replace("\\", "\\\\");
    };
  }

  private static String escaped(byte... bytes) {
    return HexFormat.of().withPrefix("\\x").formatHex(bytes);
  }

  @Override
  public int compareTo(Key other) {
    return ORDER.compare(this, other);
  }
}
