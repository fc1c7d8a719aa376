package dev.freshet.storage.codec;

/** Hands over uncompressed data as it is. */
final class PlainDecompressor extends Decompressor {
  /** Small enough to stay in the processor's nearest cache while it is parsed. */
  private static final int STEP_BYTES = 16 * 1024;

  @Override
  void restart() {}

  @Override
  int decode() {
    int count = Math.min(STEP_BYTES, input.remaining());
    input.get(chunk, 0, count);
    return count;
  }
}
