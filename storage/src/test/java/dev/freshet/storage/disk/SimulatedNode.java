package dev.freshet.storage.disk;

import java.util.Random;

/** A file or directory of a {@link SimulatedDisk}, whose monitor guards it. */
sealed interface SimulatedNode permits SimulatedContent, SimulatedDirectory {
  void sync();

  void failSync(Random random);

  /** Keeps what was synced and any part of the rest. */
  void losePower(Random random);

  long usedBytes();
}
