package dev.freshet.storage.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.batch.Batches;
import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.cleanup.CompactionPolicy;
import dev.freshet.storage.cleanup.Compactor;
import dev.freshet.storage.disk.DiskFile;
import dev.freshet.storage.disk.OpenFiles;
import dev.freshet.storage.disk.Operation;
import dev.freshet.storage.disk.SimulatedDisk;
import dev.freshet.storage.folder.FolderException;
import dev.freshet.storage.folder.LogStore;
import dev.freshet.storage.segment.SegmentFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/** Two logs in one folder of a simulated disk, whose records hold their own offsets. */
public final class TestStore implements AutoCloseable {
  public static final Path FOLDER = Path.of("/");

  public static final int RESERVE_BYTES = 4096;

  /** The size of every batch that {@link #append} writes. */
  public static final int BATCH_BYTES = batch(0).sizeBytes();

  private static final LogId ID = new LogId("events", 0, "A".repeat(22));
  private static final LogId NEIGHBOUR_ID = new LogId("neighbour", 0, "B".repeat(22));

  public final SimulatedDisk disk;
  public final Decompressors decompressors = new Decompressors();
  public LogStore store;
  public Log log;
  public Log neighbour;
  private final LogConfig config;

  /** With an index entry for every batch but a segment's first. */
  public TestStore(long seed, int batchesPerSegment) throws FolderException {
    this(seed, batchesPerSegment, false);
  }

  public TestStore(long seed, int batchesPerSegment, boolean replicated) throws FolderException {
    disk = new SimulatedDisk(seed);
    config =
        new LogConfig(
            batchesPerSegment * BATCH_BYTES, Long.MAX_VALUE, 0, 1 << 20, 0, false, replicated);
    open();
  }

  private void open() throws FolderException {
    store = new LogStore(new OpenFiles(disk, 4), List.of(FOLDER), RESERVE_BYTES);
    store.reconcile(Set.of(ID, NEIGHBOUR_ID), id -> false);
    log = store.open(ID, config, 0);
    neighbour = store.open(NEIGHBOUR_ID, config, 0);
  }

  /** Opens the logs again without a sync or a checkpoint, and returns what that logged. */
  public String restart() throws FolderException {
    store.close();
    disk.restart();
    PrintStream console = System.err;
    var logged = new ByteArrayOutputStream();
    System.setErr(new PrintStream(logged, true, UTF_8));
    try {
      open();
    } finally {
      System.setErr(console);
    }
    return logged.toString(UTF_8);
  }

  public static long timestampOf(long offset) {
    return 1000 + 10 * offset;
  }

  /** Keys repeat after ten records. */
  public static RecordBatch batch(long offset) {
    return Batches.of(timestampOf(offset), "key" + offset % 10, SegmentFile.digits(offset));
  }

  /** Appends, syncs and commits batches of one record each. */
  public void append(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      log.append(batch(log.end().offset()), Origin.CLIENT, 0, 0);
    }
    log.setHighWatermark(log.sync());
  }

  public void checkpoint() throws IOException {
    log.checkpoint();
    store.writeCheckpoints();
  }

  public void compact() throws IOException {
    new Compactor(log, decompressors)
        .compactIfDue(new CompactionPolicy(0, 0, Long.MAX_VALUE, 0), 10_000, sizeBytes -> {}, 0);
  }

  public LogReader reader() {
    return new LogReader(log, decompressors);
  }

  /** The offsets of all records, each of which is checked against its value. */
  public List<Long> offsets() throws IOException {
    List<Long> offsets = new ArrayList<>();
    reader()
        .forEachRecord(
            log.end().offset(),
            (batch, record) -> {
              assertThat(Long.parseLong(Batches.text(record.value()))).isEqualTo(record.offset());
              offsets.add(record.offset());
            });
    return offsets;
  }

  public static List<Long> range(long from, long end) {
    return LongStream.range(from, end).boxed().toList();
  }

  public Path file(SegmentFile kind, long offset) {
    return kind.in(log.directory(), offset);
  }

  public void overwrite(Path file, long position, byte[] bytes) throws IOException {
    try (DiskFile open = disk.open(file)) {
      open.write(ByteBuffer.wrap(bytes), position);
    }
  }

  public void truncate(Path file, long size) throws IOException {
    try (DiskFile open = disk.open(file)) {
      open.truncate(size);
    }
  }

  /** From now on, counts the bytes that are read from files whose names end so. */
  public AtomicLong countReads(String suffix) {
    AtomicLong bytes = new AtomicLong();
    disk.observe(
        each -> bytes.addAndGet(each.is(Operation.Kind.READ, suffix) ? each.sizeBytes() : 0));
    return bytes;
  }

  @Override
  public void close() {
    store.close();
    decompressors.close();
    disk.close();
  }
}
