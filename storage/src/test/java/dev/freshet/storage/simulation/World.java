package dev.freshet.storage.simulation;

import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.disk.SimulatedDisk;
import java.util.Random;
import java.util.SplittableRandom;

/** What outlives the processes of one run: its disk, its time and its randomness. */
final class World {
  final Random random;
  final SimulatedDisk disk;
  final Decompressors decompressors;
  final int keyCount;
  int leaderEpoch;
  private long nowMs = 1_700_000_000_000L;

  World(long seed, Decompressors decompressors) {
    this.decompressors = decompressors;
    random = new Random(new SplittableRandom(seed).nextLong());
    disk = new SimulatedDisk(random.nextLong(), this::nowMs);
    keyCount = 2 + random.nextInt(30);
  }

  long nowMs() {
    return nowMs;
  }

  void letTimePass() {
    nowMs += random.nextInt(40);
  }
}
