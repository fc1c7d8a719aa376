package dev.freshet.storage.cleanup;

import static dev.freshet.storage.log.TestStore.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.storage.log.LogOfflineException;
import dev.freshet.storage.log.TestStore;
import dev.freshet.storage.segment.LogSlice;
import dev.freshet.storage.segment.ReadLimit;
import dev.freshet.storage.segment.SegmentFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadsDuringCleanupTest {
  private TestStore test;

  @BeforeEach
  void writeFourSegments() throws Exception {
    test = new TestStore(0, 10);
    test.append(35);
  }

  @AfterEach
  void close() {
    test.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"retention", "compaction", "deletion"})
  void aSliceOutlivesItsFile(String cleanup) throws IOException {
    ByteBuffer before = ByteBuffer.wrap(test.disk.readAll(test.file(SegmentFile.LOG, 0)));
    try (LogSlice slice = test.reader().slice(0, test.log.end(), new ReadLimit(1 << 20, true))) {
      switch (cleanup) {
        case "retention" -> assertThat(new Retention(-1, 0).applyTo(test.log, 0)).isEqualTo(4);
        case "compaction" -> test.compact();
        default -> {
          test.store.delete(test.log);
          test.store.purge();
          assertThat(test.disk.exists(test.log.directory())).isFalse();
          assertThatThrownBy(test::offsets).isInstanceOf(LogOfflineException.class);
        }
      }

      assertThat(slice.copy()).isEqualTo(before);
    }
  }

  @Test
  void aWalkGoesOnInTheSegmentsThatReplacedItsOwn() throws IOException {
    List<Long> seen = new ArrayList<>();
    test.reader()
        .walk(
            0,
            35,
            (header, cursor) -> {
              if (header.baseOffset() == 5) {
                test.compact();
              }
              if (header.recordCount() > 0) {
                seen.add(header.baseOffset());
              }
              return true;
            });

    assertThat(seen)
        .isEqualTo(Stream.concat(range(0, 10).stream(), range(20, 35).stream()).toList());
  }

  @Test
  void readersOnOtherThreadsMissNoKeyWhileTheLogIsCleaned() throws Exception {
    AtomicBoolean done = new AtomicBoolean();
    Callable<Void> reading =
        () -> {
          do {
            readAll();
          } while (!done.get());
          return null;
        };
    ExecutorService threads = Executors.newFixedThreadPool(2);
    var readers = List.of(threads.submit(reading), threads.submit(reading));
    try {
      for (int round = 0; round < 200; round++) {
        test.append(25);
        if (round % 3 == 0) {
          test.log.advanceStartOffset(test.log.end().offset() - 40);
          Retention.UNLIMITED.applyTo(test.log, 0);
        } else {
          test.compact();
        }
      }
    } finally {
      done.set(true);
      threads.shutdown();
    }
    for (var reader : readers) {
      reader.get();
    }
    assertThat(test.log.isOnline()).isTrue();
  }

  /** The last ten records are each the latest of their key for as long as the end stands still. */
  private void readAll() throws IOException {
    long endOffset = test.log.end().offset();
    List<Long> offsets = test.offsets();
    assertThat(offsets).isSorted().doesNotHaveDuplicates();
    if (test.log.end().offset() == endOffset) {
      assertThat(offsets).containsAll(range(endOffset - 10, endOffset));
    }
    test.reader().withMaxTimestamp();
  }
}
