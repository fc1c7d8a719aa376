package dev.freshet.storage.batch;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The control record that ends a producer's transaction in one partition. */
public record Marker(boolean commit, int coordinatorEpoch) {
  // The one record of a marker's batch ends in a key, a value and a count of no headers, all of
  // fixed size.
  private static final int TYPE_FROM_END = 10;
  private static final int EPOCH_FROM_END = 5;

  /** The marker in a whole batch; null if it holds data, or compaction has emptied it. */
  public static @Nullable Marker in(RecordBatch batch) {
    if (!batch.isControl() || batch.recordCount() == 0) {
      return null;
    }
    ByteBuffer bytes = batch.bytes();
    return new Marker(
        bytes.getShort(bytes.limit() - TYPE_FROM_END) == 1,
        bytes.getInt(bytes.limit() - EPOCH_FROM_END));
  }

  public RecordBatch toBatch(long producerId, short producerEpoch, long timestamp) {
    byte[] key =
        ByteBuffer.allocate(4).putShort((short) 0).putShort((short) (commit ? 1 : 0)).array();
    byte[] value = ByteBuffer.allocate(6).putShort((short) 0).putInt(coordinatorEpoch).array();
    BatchBuilder builder = BatchBuilder.inTransaction(producerId, producerEpoch, timestamp, true);
    builder.add(key, value);
    return builder.build();
  }
}
