package dev.freshet.storage.disk;

import java.io.EOFException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** The bytes of a simulated file: as the page cache has them, and as the device does. */
final class SimulatedContent implements SimulatedNode {
  private Bytes cached = new Bytes();
  private final Bytes stored = new Bytes();
  private final List<Change> unsynced = new ArrayList<>();
  long modifiedMs;

  /** A write or, without bytes, a truncation. */
  private record Change(int position, ByteBuffer bytes) {}

  int size() {
    return cached.size;
  }

  void read(ByteBuffer into, int position) throws EOFException {
    if (into.remaining() > cached.size - position) {
      throw new EOFException("The file ends at position " + cached.size);
    }
    into.put(cached.array, position, into.remaining());
  }

  void write(ByteBuffer from, int sizeBytes, int position) {
    byte[] copy = new byte[sizeBytes];
    from.get(copy);
    change(new Change(position, ByteBuffer.wrap(copy)));
  }

  void truncate(long size) {
    if (size < cached.size) {
      change(new Change((int) size, null));
    }
  }

  private void change(Change change) {
    cached.apply(change);
    unsynced.add(change);
  }

  @Override
  public void sync() {
    unsynced.forEach(stored::apply);
    unsynced.clear();
  }

  /** As Linux does, gives up on the pages that failed, so that the next sync succeeds. */
  @Override
  public void failSync(Random random) {
    int size = cached.size;
    losePower(random);
    stored.resize(size);
    cached.resize(size);
  }

  @Override
  public void losePower(Random random) {
    if (unsynced.isEmpty()) {
      return;
    }
    switch (random.nextInt(5)) {
      case 0 -> unsynced.clear();
      case 1 -> sync();
      case 2 -> storeUpToAnyByte(random);
      default -> storeAnyPages(random);
    }
    if (stored.size < cached.size && random.nextInt(3) == 0) {
      stored.resize(cached.size); // The size arrived before the data.
    }
    unsynced.clear();
    cached = new Bytes();
    cached.put(0, stored.array, 0, stored.size);
  }

  private void storeUpToAnyByte(Random random) {
    int whole = random.nextInt(unsynced.size());
    unsynced.subList(0, whole).forEach(stored::apply);
    Change torn = unsynced.get(whole);
    if (torn.bytes() != null) {
      stored.put(
          torn.position(), torn.bytes().array(), 0, random.nextInt(torn.bytes().limit() + 1));
    }
  }

  /** Pages are often smaller than any real one, so that small files have several. */
  private void storeAnyPages(Random random) {
    int pageBytes = 32 << random.nextInt(8);
    double lossRate = random.nextDouble() * random.nextDouble();
    for (Change change : unsynced) {
      if (change.bytes() == null) {
        if (random.nextBoolean()) {
          stored.apply(change);
        }
        continue;
      }
      for (int done = 0; done < change.bytes().limit(); ) {
        int position = change.position() + done;
        int step = Math.min(change.bytes().limit() - done, pageBytes - position % pageBytes);
        if (random.nextDouble() >= lossRate) {
          stored.put(position, change.bytes().array(), done, step);
        }
        done += step;
      }
    }
  }

  @Override
  public long usedBytes() {
    return cached.size;
  }

  private static final class Bytes {
    private byte[] array = new byte[0];
    private int size;

    void apply(Change change) {
      if (change.bytes() == null) {
        resize(change.position());
      } else {
        put(change.position(), change.bytes().array(), 0, change.bytes().limit());
      }
    }

    void put(int position, byte[] source, int from, int length) {
      if (length > 0) {
        resize(Math.max(size, position + length));
        System.arraycopy(source, from, array, position, length);
      }
    }

    void resize(int newSize) {
      if (newSize > array.length) {
        array = Arrays.copyOf(array, Math.max(newSize, 2 * array.length));
      } else if (newSize < size) {
        Arrays.fill(array, newSize, size, (byte) 0);
      }
      size = newSize;
    }
  }
}
