package dev.freshet.storage.log;

import static dev.freshet.storage.log.TestStore.BATCH_BYTES;
import static dev.freshet.storage.log.TestStore.timestampOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.segment.LogSlice;
import dev.freshet.storage.segment.ReadLimit;
import dev.freshet.storage.segment.SegmentFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IndexTest {
  /** Far more entries than an index keeps in memory. */
  private static final int SEGMENT_BATCHES = 1000;

  private static final int BATCHES = 1500;

  private TestStore test;

  @BeforeEach
  void writeASealedAndAnActiveSegment() throws Exception {
    test = new TestStore(0, SEGMENT_BATCHES);
    test.append(BATCHES);
    test.checkpoint();
  }

  @AfterEach
  void close() {
    test.close();
  }

  @Test
  void lookUpsAreRightBeforeAndAfterARestart() throws Exception {
    checkLookUps();
    test.restart();
    checkLookUps();
  }

  @Test
  void aLookUpBisectsTheFilesAndReadsLittleOfTheLog() throws Exception {
    AtomicLong read = test.countReads("index");
    assertThat(test.reader().firstAtOrAfter(timestampOf(700)).offset()).isEqualTo(700);
    assertThat(read.get()).isBetween(1L, 12L * (8 + 12));

    checkReadsLittle();
  }

  @ParameterizedTest(name = "{0} {1}")
  @CsvSource({
    "OFFSET_INDEX, deleted", "OFFSET_INDEX, emptied", "OFFSET_INDEX, halved", "OFFSET_INDEX, noise",
    "TIME_INDEX, deleted", "TIME_INDEX, emptied", "TIME_INDEX, halved", "TIME_INDEX, noise"
  })
  void aLostOrDamagedIndexIsRebuilt(SegmentFile kind, String damage) throws Exception {
    for (long baseOffset : new long[] {0, SEGMENT_BATCHES}) {
      Path file = test.file(kind, baseOffset);
      byte[] noise = new byte[test.disk.readAll(file).length];
      new Random(1).nextBytes(noise);
      switch (damage) {
        case "deleted" -> test.disk.delete(file);
        case "emptied" -> test.truncate(file, 0);
        case "halved" -> test.truncate(file, noise.length / 2);
        default -> test.overwrite(file, 0, noise);
      }
    }

    test.restart();

    checkLookUps();
    checkReadsLittle();
  }

  @Test
  void aWrongEntryInTheMiddleOfTheOffsetIndexSkipsNoRecord() throws Exception {
    byte[] laterPosition = ByteBuffer.allocate(4).putInt(900 * BATCH_BYTES).array();
    test.overwrite(test.file(SegmentFile.OFFSET_INDEX, 0), 8 * 300 + 4, laterPosition);
    test.restart();

    checkLookUps();
  }

  private void checkLookUps() throws IOException {
    LogReader reader = test.reader();
    for (long offset = 0; offset < BATCHES; offset++) {
      assertThat(batchAt(offset).baseOffset()).isEqualTo(offset);
      assertThat(reader.firstAtOrAfter(timestampOf(offset) - offset % 2).offset())
          .isEqualTo(offset);
    }
    assertThat(reader.firstAtOrAfter(timestampOf(BATCHES))).isNull();
    assertThat(reader.withMaxTimestamp().offset()).isEqualTo(BATCHES - 1);
  }

  private void checkReadsLittle() throws IOException {
    AtomicLong read = test.countReads(".log");
    batchAt(800);
    assertThat(read.get()).isLessThan(SEGMENT_BATCHES * BATCH_BYTES / 10);
  }

  private RecordBatch batchAt(long offset) throws IOException {
    try (LogSlice slice = test.reader().slice(offset, test.log.end(), new ReadLimit(1, true))) {
      return new RecordBatch(slice.copy());
    }
  }
}
