package dev.freshet.storage.log;

import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.DiskFile;
import dev.freshet.storage.segment.SegmentFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Kafka's {@code .snapshot} file: the producers of a log as of the offset in its name. Kafka writes
 * one entry for each producer; Freshet writes one for each remembered batch, oldest first, so that
 * any retry is recognised after a restart.
 */
public final class ProducerSnapshot {
  private static final short VERSION = 1;
  private static final int CRC_POSITION = 2;
  private static final int CHECKED_FROM = 6;
  private static final int HEADER_BYTES = 10;
  private static final int ENTRY_BYTES = 46;

  private ProducerSnapshot() {}

  static void write(Disk disk, Path file, List<ProducerState> states, boolean replicated)
      throws IOException {
    int entries = 0;
    for (ProducerState state : states) {
      entries += rowsOf(state, replicated).size();
    }
    ByteBuffer bytes = ByteBuffer.allocate(HEADER_BYTES + entries * ENTRY_BYTES);
    bytes.putShort(VERSION).putInt(0).putInt(entries);
    for (ProducerState state : states) {
      for (ProducerState.Batch batch : rowsOf(state, replicated)) {
        bytes.putLong(state.producerId()).putShort(state.epoch());
        bytes.putInt(batch.lastSequence()).putLong(batch.lastOffset());
        bytes.putInt(batch.offsetDelta()).putLong(batch.appendTimeMs());
        bytes.putInt(state.coordinatorEpoch()).putLong(state.transactionOffset());
      }
    }
    bytes.putInt(CRC_POSITION, checksum(bytes.array()));
    try (DiskFile target = disk.create(file)) {
      target.write(bytes.flip(), 0);
      target.sync();
    }
  }

  /** The offset of the newest whole snapshot among the names of a directory, or 0. */
  public static long newestOffset(Disk disk, Path directory, List<String> names)
      throws IOException {
    for (long offset : SegmentFile.PRODUCER_SNAPSHOT.offsetsIn(names).descendingSet()) {
      if (decode(disk.readAll(SegmentFile.PRODUCER_SNAPSHOT.in(directory, offset))) != null) {
        return offset;
      }
    }
    return 0;
  }

  /** The producers in a file; null if a crash left it unfinished. */
  static @Nullable Producers decode(byte[] file) {
    ByteBuffer bytes = ByteBuffer.wrap(file);
    if (bytes.remaining() < HEADER_BYTES
        || bytes.getShort() != VERSION
        || bytes.getInt() != checksum(bytes.array())
        || (long) bytes.getInt() * ENTRY_BYTES != bytes.remaining()) {
      return null;
    }
    Producers producers = new Producers();
    while (bytes.hasRemaining()) {
      long producerId = bytes.getLong();
      short epoch = bytes.getShort();
      ProducerState.Batch batch =
          new ProducerState.Batch(bytes.getInt(), bytes.getLong(), bytes.getInt(), bytes.getLong());
      producers.restore(producerId, epoch, batch, bytes.getInt(), bytes.getLong());
    }
    return producers;
  }

  /** A producer without batches in its epoch gets one entry that has no sequence. */
  private static List<ProducerState.Batch> rowsOf(ProducerState state, boolean replicated) {
    if (state.batches().isEmpty()) {
      return List.of(new ProducerState.Batch(-1, -1, 0, state.lastUsedMs()));
    }
    return replicated ? state.allStored() : state.batches();
  }

  private static int checksum(byte[] file) {
    CRC32C crc = new CRC32C();
    crc.update(file, CHECKED_FROM, file.length - CHECKED_FROM);
    return (int) crc.getValue();
  }
}
