package dev.freshet.server.quorum;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The metadata log as a voter holds it: the latest snapshot and the entries since, all of them
 * opaque. Its monitor guards its state.
 */
final class History {
  static final int SLICE_BYTES = 1 << 20;

  /** What became of an attempt to store an entry under a sequence. */
  enum Fate {
    STORED,
    TAKEN,
    /** The sequence is taken, but by whom is no longer known. */
    FORGOTTEN,
    /** Nothing is stored under the sequence yet. */
    OPEN
  }

  /**
   * @param token names one call of append, so that a repeated one recognises its own entry
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Entry(long token, byte[] bytes) {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Snapshot(long sequence, byte[] bytes, int checksum) {
    Snapshot(long sequence, byte[] bytes) {
      this(sequence, bytes, History.checksum(bytes, 0, bytes.length));
    }
  }

  /** They reach back to the snapshot before the latest, for nodes that are a moment behind. */
  private final NavigableMap<Long, Entry> entries = new TreeMap<>();

  private Snapshot snapshot = new Snapshot(0, new byte[0]);

  /** A snapshot that this node made from the leader's entries before Ratis applied them here. */
  private @Nullable Snapshot early;

  static int checksum(byte[] bytes, int position, int length) {
    var crc = new CRC32C();
    crc.update(bytes, position, length);
    return (int) crc.getValue();
  }

  static History startingWith(long sequence, byte[] snapshot) {
    var history = new History();
    history.snapshot = new Snapshot(sequence, snapshot);
    return history;
  }

  synchronized long lastSequence() {
    return entries.isEmpty() ? snapshot.sequence() : entries.lastKey();
  }

  synchronized long snapshotSequence() {
    return snapshot.sequence();
  }

  /** Stores an entry if it is the next. */
  synchronized void append(long sequence, long token, byte[] bytes) {
    if (sequence == lastSequence() + 1) {
      entries.put(sequence, new Entry(token, bytes));
      adoptEarly();
    }
  }

  synchronized Fate fateOf(long sequence, long token) {
    Entry entry = entries.get(sequence);
    if (entry == null) {
      return sequence > lastSequence() ? Fate.OPEN : Fate.FORGOTTEN;
    }
    return entry.token() == token ? Fate.STORED : Fate.TAKEN;
  }

  synchronized void compact(long sequence, byte[] bytes) {
    early = new Snapshot(sequence, bytes);
    adoptEarly();
  }

  private void adoptEarly() {
    Snapshot next = early;
    if (next != null && next.sequence() <= lastSequence()) {
      early = null;
      if (next.sequence() > snapshot.sequence()) {
        entries.headMap(snapshot.sequence(), true).clear();
        snapshot = next;
      }
    }
  }

  /**
   * What follows a sequence.
   *
   * @param checksum of the snapshot that the reader has begun to fetch
   * @param position how much of that it has
   */
  synchronized Slice after(long sequence, int checksum, int position) {
    if (sequence < snapshot.sequence() && !entries.containsKey(sequence + 1)) {
      byte[] all = snapshot.bytes();
      int from = checksum == snapshot.checksum() ? position : 0;
      byte[] piece = Arrays.copyOfRange(all, from, Math.min(all.length, from + SLICE_BYTES));
      return new Slice.Piece(snapshot.sequence(), snapshot.checksum(), all.length, from, piece);
    }
    List<byte[]> next = new ArrayList<>();
    long sizeBytes = 0;
    for (Entry entry : entries.tailMap(sequence, false).values()) {
      sizeBytes += entry.bytes().length;
      if (sizeBytes > SLICE_BYTES && !next.isEmpty()) {
        break;
      }
      next.add(entry.bytes());
    }
    return new Slice.Entries(next);
  }

  synchronized void write(Out out) {
    List<Entry> since = List.copyOf(entries.tailMap(snapshot.sequence(), false).values());
    out.int64(snapshot.sequence()).bytes(snapshot.bytes());
    out.list(since, (entry, to) -> to.int64(entry.token()).bytes(entry.bytes()));
  }

  /** Replaces everything with what {@link #write} wrote, or with nothing. */
  synchronized void restore(@Nullable In in) {
    entries.clear();
    snapshot = in == null ? new Snapshot(0, new byte[0]) : new Snapshot(in.int64(), in.bytes());
    if (in != null) {
      for (Entry entry : in.list(from -> new Entry(from.int64(), from.bytes()))) {
        entries.put(lastSequence() + 1, entry);
      }
    }
  }
}
