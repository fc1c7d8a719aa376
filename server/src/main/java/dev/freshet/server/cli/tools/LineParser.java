package dev.freshet.server.cli.tools;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.storage.batch.LogRecord;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns the console producer's lines into records: {@code [HEADERS\t][KEY\t]VALUE}. A line holds
 * one character for each byte of input, so that any encoding is stored as it came.
 */
final class LineParser {
  private final boolean parseKey;
  private final boolean parseHeaders;
  private final boolean lenient;
  private final String keySeparator;
  private final String headersDelimiter;
  private final Pattern headersSeparator;
  private final String headerKeySeparator;
  private final @Nullable String nullMarker;

  LineParser(Options options) throws Misuse {
    parseKey = options.takeBoolean("parse.key", false);
    parseHeaders = options.takeBoolean("parse.headers", false);
    lenient = options.takeBoolean("ignore.error", false);
    keySeparator = asBytes(options.take("key.separator", "\t"));
    headersDelimiter = asBytes(options.take("headers.delimiter", "\t"));
    headerKeySeparator = asBytes(options.take("headers.key.separator", ":"));
    try {
      headersSeparator = Pattern.compile(asBytes(options.take("headers.separator", ",")));
    } catch (IllegalArgumentException e) {
      throw new Misuse("headers.separator is not a regular expression.");
    }
    String marker = options.takeIfSet("null.marker");
    nullMarker = marker == null ? null : asBytes(marker);
    Options.refuse(options.untaken());
  }

  private static String asBytes(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }

  LogRecord parse(String line, long lineNumber, long timestamp) throws IOException {
    String rest = line;
    List<LogRecord.Header> headers = List.of();
    int end = parseHeaders ? find(rest, headersDelimiter, "headers delimiter", lineNumber) : -1;
    if (end >= 0) {
      headers = headers(rest.substring(0, end), lineNumber);
      rest = rest.substring(end + headersDelimiter.length());
    }
    ByteBuffer key = null;
    end = parseKey ? find(rest, keySeparator, "key separator", lineNumber) : -1;
    if (end >= 0) {
      key = field(rest.substring(0, end));
      rest = rest.substring(end + keySeparator.length());
    }
    return new LogRecord(0, timestamp, key, field(rest), headers);
  }

  private List<LogRecord.Header> headers(String text, long lineNumber) throws IOException {
    List<LogRecord.Header> headers = new ArrayList<>();
    for (String pair : text.equals(nullMarker) ? new String[0] : headersSeparator.split(text, 0)) {
      int end = find(pair, headerKeySeparator, "header key separator", lineNumber);
      headers.add(
          end < 0
              ? new LogRecord.Header(bytes(pair), null)
              : new LogRecord.Header(
                  bytes(pair.substring(0, end)),
                  field(pair.substring(end + headerKeySeparator.length()))));
    }
    return headers;
  }

  private int find(String text, String separator, String name, long lineNumber) throws IOException {
    int position = text.indexOf(separator);
    if (position < 0 && !lenient) {
      throw new IOException("No " + name + " found on line number " + lineNumber + ".");
    }
    return position;
  }

  private @Nullable ByteBuffer field(String text) {
    return text.equals(nullMarker) ? null : bytes(text);
  }

  private static ByteBuffer bytes(String text) {
    return ByteBuffer.wrap(text.getBytes(ISO_8859_1));
  }
}
