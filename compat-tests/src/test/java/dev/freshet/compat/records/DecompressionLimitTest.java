package dev.freshet.compat.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.OnePartition;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.common.utils.internals.ByteBufferOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The bombs here hold twice the broker's heap. */
@Differs("decompressed-size")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class DecompressionLimitTest {
  private static final int MIB = 1 << 20;
  private static final int LIMIT_BYTES = 16 * MIB;
  private static final int BOMB_MIB = 256;

  @AutoClose private final BrokerProcess broker = BrokerProcess.create();

  @BeforeAll
  void startASmallBroker() {
    broker
        .jvmOptions("-Xmx128m", "-XX:MaxDirectMemorySize=128m")
        .set("freshet.batch.max.decompressed.bytes", LIMIT_BYTES)
        .set("message.max.bytes", 2 * LIMIT_BYTES)
        .start();
  }

  static Stream<CompressionType> codecs() {
    return Stream.of(CompressionType.values()).filter(codec -> codec != CompressionType.NONE);
  }

  @ParameterizedTest
  @MethodSource("codecs")
  void refusesABombOfManyRecordsWithoutReadingToItsEnd(CompressionType codec) throws IOException {
    assertRefused(bomb(codec, BOMB_MIB, 1));
  }

  @ParameterizedTest
  @MethodSource("codecs")
  void refusesABombOfOneRecord(CompressionType codec) throws IOException {
    assertRefused(bomb(codec, 1, BOMB_MIB));
  }

  @ParameterizedTest
  @MethodSource("codecs")
  void acceptsABatchJustBelowTheLimit(CompressionType codec) {
    try (var log = OnePartition.create(broker)) {
      assertThat(log.append(Batch.of("x".repeat(LIMIT_BYTES - 100)).codec(codec))).isZero();
      assertThat(log.refusal(Batch.of("x".repeat(LIMIT_BYTES)).codec(codec)))
          .isEqualTo(Errors.MESSAGE_TOO_LARGE);
    }
  }

  /** Raw snappy of 1 GiB, xerial's framing of the same, and zstd with a 2 GiB window. */
  @ParameterizedTest
  @CsvSource({
    "SNAPPY, 808080800400610000",
    "SNAPPY, 82534e4150505900000000010000000100000009808080800400610000",
    "ZSTD, 28b52ffd00a809000061"
  })
  void aFewBytesThatClaimGigabytesAreRefused(CompressionType codec, String hex) {
    try (var log = OnePartition.create(broker)) {
      assertThat(log.refusal(Batch.of("a").codec(codec, records -> HexFormat.of().parseHex(hex))))
          .isIn(Errors.MESSAGE_TOO_LARGE, Errors.INVALID_RECORD);
      assertThat(log.append(Batch.of("next").codec(codec))).isZero();
    }
  }

  @AfterEach
  void neverRanOutOfMemory() {
    assertThat(broker.log()).doesNotContain("OutOfMemoryError");
  }

  private void assertRefused(Batch bomb) {
    for (String topicCodec : List.of("producer", "uncompressed")) {
      try (var log = OnePartition.create(broker, Map.of("compression.type", topicCodec))) {
        assertThat(log.refusal(bomb)).as(topicCodec).isEqualTo(Errors.MESSAGE_TOO_LARGE);
        assertThat(log.append(Batch.of("next"))).isZero();
      }
    }
  }

  /** Records of zeros. A spare byte follows them, so a broker that read all would say invalid. */
  private static Batch bomb(CompressionType codec, int records, int valueMib) throws IOException {
    var sink = new ByteBufferOutputStream(MIB);
    byte[] zeros = new byte[MIB];
    try (var out = Compression.of(codec).build().wrapForOutput(sink, RecordBatch.MAGIC_VALUE_V2)) {
      for (int delta = 0; delta < records; delta++) {
        var fields = new ByteArrayOutputStream();
        // Attributes, time, offset, key length and value length.
        LongStream.of(0, 0, delta, -1, (long) valueMib * MIB)
            .mapToObj(Batch::varint)
            .forEach(fields::writeBytes);
        out.write(Batch.varint(fields.size() + (long) valueMib * MIB + 1));
        fields.writeTo(out);
        for (int i = 0; i < valueMib; i++) {
          out.write(zeros);
        }
        out.write(0); // No headers.
      }
      out.write(0);
    }
    byte[] compressed = Utils.toArray(sink.buffer().flip());
    return Batch.of(new String[records]).codec(codec, unused -> compressed);
  }
}
