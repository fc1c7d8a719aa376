package dev.freshet.testkit.engine;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;

/** The few ASN.1 encodings that a certificate needs. The JDK has no public way to write one. */
final class Der {
  private static final int FIRST_YEAR_OF_FOUR_DIGITS = 2050;

  private Der() {}

  static byte[] sequence(byte[]... items) {
    return value(0x30, items);
  }

  static byte[] yes() {
    return value(0x01, new byte[] {-1});
  }

  static byte[] integer(BigInteger number) {
    return value(0x02, number.toByteArray());
  }

  static byte[] bits(int unusedBits, byte[] content) {
    return value(0x03, new byte[] {(byte) unusedBits}, content);
  }

  static byte[] octets(byte[] content) {
    return value(0x04, content);
  }

  static byte[] objectId(String encodedInHex) {
    return value(0x06, HexFormat.of().parseHex(encodedInHex));
  }

  static byte[] time(Instant instant) {
    var utc = instant.atOffset(ZoneOffset.UTC);
    boolean isShort = utc.getYear() < FIRST_YEAR_OF_FOUR_DIGITS;
    var format =
        DateTimeFormatter.ofPattern((isShort ? "uu" : "uuuu") + "MMddHHmmss'Z'", Locale.ROOT);
    return value(isShort ? 0x17 : 0x18, format.format(utc).getBytes(US_ASCII));
  }

  /** A whole value, wrapped in a numbered field. */
  static byte[] explicit(int field, byte[] value) {
    return value(0xA0 | field, value);
  }

  /** Bare content, as a numbered field. */
  static byte[] implicit(int field, byte[] content) {
    return value(0x80 | field, content);
  }

  /** A tag, a length of less than 64 KiB, and the parts. */
  private static byte[] value(int tag, byte[]... parts) {
    int length = 0;
    for (byte[] part : parts) {
      length += part.length;
    }
    var out = new ByteArrayOutputStream();
    out.write(tag);
    if (length > 0xFF) {
      out.write(0x82);
      out.write(length >> 8);
    } else if (length > 0x7F) {
      out.write(0x81);
    }
    out.write(length);
    for (byte[] part : parts) {
      out.writeBytes(part);
    }
    return out.toByteArray();
  }
}
