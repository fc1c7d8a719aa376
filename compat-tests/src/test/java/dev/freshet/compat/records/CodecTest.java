package dev.freshet.compat.records;

import static dev.freshet.compat.harness.Answers.batches;
import static dev.freshet.compat.harness.Answers.error;
import static dev.freshet.compat.harness.Answers.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Named.named;

import com.github.luben.zstd.Zstd;
import dev.freshet.compat.harness.Answers;
import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.OnePartition;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.SharedBroker;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream.BLOCKSIZE;
import net.jpountz.lz4.LZ4FrameOutputStream.FLG;
import net.jpountz.xxhash.XXHashFactory;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.xerial.snappy.Snappy;

@SharedBroker
class CodecTest {
  /** Enough to fill several blocks of every codec. */
  private static final List<String> VALUES =
      IntStream.range(0, 3_000).mapToObj(i -> ("value " + i + " ").repeat(i % 20)).toList();

  private final BrokerProcess broker;

  CodecTest(BrokerProcess broker) {
    this.broker = broker;
  }

  static Stream<Named<Batch>> encodings() {
    return Stream.concat(
        Stream.of(CompressionType.values())
            .map(codec -> named("Java's " + codec, batch().codec(codec))),
        Stream.of(
            named("raw snappy", batch().codec(CompressionType.SNAPPY, CodecTest::rawSnappy)),
            named(
                "lz4 with content size and checksums",
                batch().codec(CompressionType.LZ4, CodecTest::fullLz4)),
            named("zstd with a content size", batch().codec(CompressionType.ZSTD, Zstd::compress)),
            named("zstd in several frames", inTwoParts(CompressionType.ZSTD)),
            named("gzip in several members", inTwoParts(CompressionType.GZIP))));
  }

  @ParameterizedTest
  @MethodSource("encodings")
  void storesABatchAsItWasSent(Batch batch) {
    try (var log = OnePartition.create(broker)) {
      log.append(Batch.of("first"));
      log.append(batch);

      PartitionData stored = log.fetch(1);
      assertThat(fromMagicOn(Answers.bytes(stored))).isEqualTo(fromMagicOn(batch.bytes()));
      assertThat(batches(stored).get(0).baseOffset()).isOne();
      assertThat(values(stored)).isEqualTo(VALUES);
    }
  }

  @ParameterizedTest
  @CsvSource({"uncompressed, NONE", "gzip, GZIP", "snappy, SNAPPY", "lz4, LZ4", "zstd, ZSTD"})
  void storesEveryEncodingInTheTopicsCodec(String setting, CompressionType codec) {
    try (var log = OnePartition.create(broker, Map.of("compression.type", setting))) {
      long producerId = log.client().newProducerId();
      for (Named<Batch> encoding : encodings().toList()) {
        int sequence = (int) log.endOffset();
        long offset = log.append(encoding.getPayload().producer(producerId, 0, sequence));

        PartitionData stored = log.fetch(offset);
        assertThat(batches(stored))
            .as(encoding.getName())
            .extracting(
                RecordBatch::compressionType, RecordBatch::producerId, RecordBatch::baseSequence)
            .containsExactly(tuple(codec, producerId, sequence));
        assertThat(values(stored)).as(encoding.getName()).isEqualTo(VALUES);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"gzip, 1, 9", "lz4, 1, 17", "zstd, -5, 12"})
  void recompressesAtTheTopicsLevel(String codec, String lowLevel, String highLevel) {
    assertThat(storedBytes(codec, highLevel)).isLessThan(storedBytes(codec, lowLevel));
  }

  @Test
  void writesSnappyInXerialFraming() {
    try (var log = OnePartition.create(broker, Map.of("compression.type", "snappy"))) {
      log.append(batch());

      byte[] framing =
          Arrays.copyOfRange(
              Answers.bytes(log.fetch(0)), Batch.HEADER_BYTES, Batch.HEADER_BYTES + 16);
      assertThat(framing).asHexString().isEqualTo("82534E4150505900" + "00000001" + "00000001");
    }
  }

  @Test
  void theSizeLimitHoldsAfterRecompression() {
    var configs = Map.of("compression.type", "uncompressed", "max.message.bytes", "1000");
    try (var log = OnePartition.create(broker, configs)) {
      assertThat(log.refusal(Batch.of("x".repeat(5_000)).codec(CompressionType.GZIP)))
          .isEqualTo(Errors.MESSAGE_TOO_LARGE);
    }
  }

  @Test
  void refusesLinkedLz4BlocksWhichJavaConsumersCannotRead() {
    try (var log = OnePartition.create(broker)) {
      assertThat(log.refusal(batch().codec(CompressionType.LZ4, CodecTest::linkedLz4)))
          .isNotEqualTo(Errors.NONE);
    }
  }

  @Test
  void zstdNeedsProduceVersion7() {
    try (var log = OnePartition.create(broker)) {
      var request =
          Requests.produce(log.topic(), 0, Batch.of("a").codec(CompressionType.ZSTD).bytes());

      assertThat(error(log.client().produce(request, 6)))
          .isEqualTo(Errors.UNSUPPORTED_COMPRESSION_TYPE);
      assertThat(log.client().produce(request, 7).baseOffset()).isZero();
    }
  }

  private int storedBytes(String codec, String level) {
    var configs = Map.of("compression.type", codec, "compression." + codec + ".level", level);
    try (var log = OnePartition.create(broker, configs)) {
      log.append(batch());
      return log.fetch(0).records().sizeInBytes();
    }
  }

  private static Batch batch() {
    return Batch.of(VALUES.toArray(String[]::new));
  }

  /** Only the base offset and leader epoch, which come before, are the broker's to set. */
  private static byte[] fromMagicOn(byte[] batch) {
    return Arrays.copyOfRange(batch, Batch.MAGIC_AT, batch.length);
  }

  private static Batch inTwoParts(CompressionType codec) {
    return batch()
        .codec(
            codec,
            records -> {
              int half = records.length / 2;
              var parts = new ByteArrayOutputStream();
              parts.writeBytes(Batch.compress(codec, Arrays.copyOf(records, half)));
              parts.writeBytes(
                  Batch.compress(codec, Arrays.copyOfRange(records, half, records.length)));
              return parts.toByteArray();
            });
  }

  private static byte[] rawSnappy(byte[] records) {
    try {
      return Snappy.compress(records);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static byte[] fullLz4(byte[] records) {
    FLG.Bits[] flags = {
      FLG.Bits.BLOCK_INDEPENDENCE,
      FLG.Bits.CONTENT_SIZE,
      FLG.Bits.BLOCK_CHECKSUM,
      FLG.Bits.CONTENT_CHECKSUM
    };
    var frame = new ByteArrayOutputStream();
    try (var out = new LZ4FrameOutputStream(frame, BLOCKSIZE.SIZE_256KB, records.length, flags)) {
      out.write(records);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return frame.toByteArray();
  }

  /** Clears the frame's flag for independent blocks, and mends the checksum of its descriptor. */
  private static byte[] linkedLz4(byte[] records) {
    byte[] frame = Batch.compress(CompressionType.LZ4, records);
    frame[4] = (byte) (frame[4] & ~0x20);
    frame[6] = (byte) (XXHashFactory.safeInstance().hash32().hash(frame, 4, 2, 0) >> 8);
    return frame;
  }
}
