package dev.freshet.server.console.ask;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.storage.batch.LogRecord;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Tests records against a search, and counts the work of that. One thread uses it. */
final class Sieve {
  private final @Nullable ByteBuffer key;

  /** One character for each byte of its UTF-8, so that it is found in binary fields too. */
  private final @Nullable String text;

  private long records;
  private long bytes;

  Sieve(@Nullable String key, @Nullable String text) {
    this.key = key == null ? null : UTF_8.encode(key);
    this.text = text == null ? null : new String(text.getBytes(UTF_8), ISO_8859_1);
  }

  boolean passes(LogRecord record, int sizeBytes) {
    records++;
    bytes += sizeBytes;
    return (key == null || key.equals(record.key()))
        && (text == null
            || hasText(record.key())
            || hasText(record.value())
            || record.headers().stream()
                .anyMatch(each -> hasText(each.key()) || hasText(each.value())));
  }

  private boolean hasText(@Nullable ByteBuffer field) {
    return text != null
        && field != null
        && ISO_8859_1.decode(field.duplicate()).toString().contains(text);
  }

  long records() {
    return records;
  }

  long bytes() {
    return bytes;
  }
}
