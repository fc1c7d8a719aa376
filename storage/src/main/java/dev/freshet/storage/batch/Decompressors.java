package dev.freshet.storage.batch;

import static java.util.Objects.requireNonNull;

import dev.freshet.storage.codec.Codec;
import dev.freshet.storage.codec.Decompressor;
import dev.freshet.storage.codec.MalformedDataException;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

/**
 * Opens batches for reading, and keeps idle decompressors so that a batch costs no allocation of
 * buffers or native contexts. Safe for any thread.
 */
public final class Decompressors implements AutoCloseable {
  private static final int IDLE_PER_CODEC = 16;

  private final Map<Codec, BlockingQueue<Decompressor>> idle = new EnumMap<>(Codec.class);

  public Decompressors() {
    for (Codec codec : Codec.values()) {
      idle.put(codec, new ArrayBlockingQueue<>(IDLE_PER_CODEC));
    }
  }

  /** Opens a batch that was validated before it was stored. */
  public RecordReader open(RecordBatch batch) throws IOException {
    return open(batch, Long.MAX_VALUE);
  }

  /** Opens a batch; reading past the limit throws {@link SizeLimitException}. */
  public RecordReader open(RecordBatch batch, long maxDecompressedBytes) throws IOException {
    Codec codec = batch.codec();
    if (codec == null) {
      throw new MalformedDataException("The batch names an unknown codec");
    }
    BlockingQueue<Decompressor> pool = requireNonNull(idle.get(codec));
    Decompressor pooled = pool.poll();
    Decompressor source = pooled != null ? pooled : codec.newDecompressor();
    source.start(batch.records(), maxDecompressedBytes);
    return new RecordReader(batch, source, () -> giveBack(source, pool));
  }

  private static void giveBack(Decompressor source, BlockingQueue<Decompressor> pool) {
    source.finish();
    if (!pool.offer(source)) {
      source.close();
    }
  }

  @Override
  public void close() {
    for (BlockingQueue<Decompressor> pool : idle.values()) {
      for (Decompressor source = pool.poll(); source != null; source = pool.poll()) {
        source.close();
      }
    }
  }
}
