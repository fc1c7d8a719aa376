package dev.freshet.server.api.records;

import dev.freshet.server.api.SlicedRecords;
import dev.freshet.server.partition.Partition;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.jspecify.annotations.Nullable;

/** One look at the partitions of a Fetch. Whoever has it sends it or calls {@link #discard}. */
final class FetchResult {
  /**
   * What one partition gave.
   *
   * @param partition null if it does not exist
   * @param boundOffset how far the client could read at the time
   */
  record Item(
      FetchTarget target, @Nullable Partition partition, PartitionData data, long boundOffset) {
    FetchKey key() {
      return target.key();
    }
  }

  final List<Item> items;
  final List<SlicedRecords> slices = new ArrayList<>(0);
  int sizeBytes;
  int copiedBytes;

  /** Whether waiting would be wrong: there is an error to report, or more to read than fits. */
  boolean urgent;

  FetchResult(int partitions) {
    items = new ArrayList<>(partitions);
  }

  void discard() {
    slices.forEach(SlicedRecords::close);
  }
}
