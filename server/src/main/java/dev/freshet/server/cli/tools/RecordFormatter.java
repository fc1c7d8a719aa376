package dev.freshet.server.cli.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.server.client.NamedPartition;
import dev.freshet.storage.batch.LogRecord;
import dev.freshet.storage.batch.RecordBatch;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a record as Kafka's default formatter does. Keys and values go out as they are stored. */
final class RecordFormatter {
  private final boolean printTimestamp;
  private final boolean printPartition;
  private final boolean printOffset;
  private final boolean printHeaders;
  private final boolean printKey;
  private final boolean printValue;
  private final byte[] fieldSeparator;
  private final byte[] headersSeparator;
  private final byte[] lineSeparator;
  private final byte[] nullLiteral;

  RecordFormatter(Options options) throws Misuse {
    printTimestamp = options.takeBoolean("print.timestamp", false);
    printPartition = options.takeBoolean("print.partition", false);
    printOffset = options.takeBoolean("print.offset", false);
    printHeaders = options.takeBoolean("print.headers", false);
    printKey = options.takeBoolean("print.key", false);
    printValue = options.takeBoolean("print.value", true);
    fieldSeparator = bytes(options.take("key.separator", "\t"));
    headersSeparator = bytes(options.take("headers.separator", ","));
    lineSeparator = bytes(options.take("line.separator", "\n"));
    nullLiteral = bytes(options.take("null.literal", "null"));
    Options.refuse(options.untaken());
  }

  byte[] format(NamedPartition partition, RecordBatch batch, LogRecord record) {
    List<byte[]> fields = new ArrayList<>();
    if (printTimestamp) {
      String kind = batch.hasLogAppendTime() ? "LogAppendTime:" : "CreateTime:";
      fields.add(bytes(kind + record.timestamp()));
    }
    if (printPartition) {
      fields.add(bytes("Partition:" + partition.index()));
    }
    if (printOffset) {
      fields.add(bytes("Offset:" + record.offset()));
    }
    if (printHeaders) {
      fields.add(headers(record));
    }
    if (printKey) {
      fields.add(bytes(record.key()));
    }
    if (printValue) {
      fields.add(bytes(record.value()));
    }
    return join(List.of(join(fields, fieldSeparator), lineSeparator), new byte[0]);
  }

  private byte[] headers(LogRecord record) {
    List<byte[]> pairs = new ArrayList<>();
    for (LogRecord.Header header : record.headers()) {
      pairs.add(join(List.of(bytes(header.key()), bytes(header.value())), bytes(":")));
    }
    return pairs.isEmpty() ? bytes("NO_HEADERS") : join(pairs, headersSeparator);
  }

  private static byte[] join(List<byte[]> parts, byte[] separator) {
    var joined = new ByteArrayOutputStream();
    for (int i = 0; i < parts.size(); i++) {
      if (i > 0) {
        joined.writeBytes(separator);
      }
      joined.writeBytes(parts.get(i));
    }
    return joined.toByteArray();
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  private byte[] bytes(@Nullable ByteBuffer field) {
    if (field == null) {
      return nullLiteral;
    }
    byte[] copy = new byte[field.remaining()];
    field.get(field.position(), copy);
    return copy;
  }
}
