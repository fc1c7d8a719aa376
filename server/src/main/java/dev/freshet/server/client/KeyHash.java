package dev.freshet.server.client;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Picks a key's partition as Kafka's Java producer does: by MurmurHash2, with its seed. */
public final class KeyHash {
  private static final int SEED = 0x9747b28c;
  private static final int MULTIPLIER = 0x5bd1e995;

  private KeyHash() {}

  static int partitionOf(ByteBuffer key, int partitionCount) {
    return (of(key) & Integer.MAX_VALUE) % partitionCount;
  }

  public static int of(ByteBuffer key) {
    ByteBuffer rest = key.slice().order(ByteOrder.LITTLE_ENDIAN);
    int hash = SEED ^ rest.remaining();
    while (rest.remaining() >= Integer.BYTES) {
      hash = (hash * MULTIPLIER) ^ (fold(rest.getInt() * MULTIPLIER, 24) * MULTIPLIER);
    }
    if (rest.hasRemaining()) {
      for (int shift = 0; rest.hasRemaining(); shift += Byte.SIZE) {
        hash ^= Byte.toUnsignedInt(rest.get()) << shift;
      }
      hash *= MULTIPLIER;
    }
    return fold(fold(hash, 13) * MULTIPLIER, 15);
  }

  private static int fold(int value, int bits) {
    return value ^ (value >>> bits);
  }
}
