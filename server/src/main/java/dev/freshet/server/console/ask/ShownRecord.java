package dev.freshet.server.console.ask;

import dev.freshet.server.controls.StoredRecord.Status;
import dev.freshet.storage.batch.LogRecord;
import dev.freshet.storage.batch.RecordReader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A record, cut to a size that a page can show.
 *
 * @param status {@code committed}, {@code aborted} or {@code open}
 * @param headerCount also of those that are left out
 */
public record ShownRecord(
    int partition,
    long offset,
    long timestamp,
    String status,
    @Nullable Field key,
    @Nullable Field value,
    List<Header> headers,
    int headerCount) {
  /** What a header counts for besides its bytes, so that empty ones are bounded too. */
  private static final int HEADER_OVERHEAD_BYTES = 64;

  /** The first bytes of a field, and the size of all of it. */
  public record Field(String base64, int sizeBytes) {}

  /** Names can repeat. */
  public record Header(Field name, @Nullable Field value) {}

  static ShownRecord of(
      int partition, LogRecord record, RecordReader reader, Status status, int fieldBytes) {
    List<Header> headers = new ArrayList<>();
    long room = fieldBytes;
    for (LogRecord.Header header : record.headers()) {
      if (room <= 0) {
        break;
      }
      Field name = cut(header.key(), room);
      Field value = cutIfAny(header.value(), room);
      headers.add(new Header(name, value));
      room -= HEADER_OVERHEAD_BYTES + name.sizeBytes() + (value == null ? 0L : value.sizeBytes());
    }
    return new ShownRecord(
        partition,
        record.offset(),
        record.timestamp(),
        status.name().toLowerCase(Locale.ROOT),
        sized(cutIfAny(record.key(), fieldBytes), reader.keyBytes()),
        sized(cutIfAny(record.value(), fieldBytes), reader.valueBytes()),
        headers,
        reader.headersInRecord());
  }

  /** The reader may have cut it already. */
  private static @Nullable Field sized(@Nullable Field field, int sizeBytes) {
    return field == null ? null : new Field(field.base64(), sizeBytes);
  }

  private static @Nullable Field cutIfAny(@Nullable ByteBuffer bytes, long maxBytes) {
    return bytes == null ? null : cut(bytes, maxBytes);
  }

  private static Field cut(ByteBuffer bytes, long maxBytes) {
    byte[] start = new byte[(int) Math.min(bytes.remaining(), maxBytes)];
    bytes.get(bytes.position(), start);
    return new Field(Base64.getEncoder().encodeToString(start), bytes.remaining());
  }
}
