package dev.freshet.server.replication;

import org.apache.kafka.common.message.FetchRequestData.FetchPartition;

/**
 * What a follower tells its leader of one partition.
 *
 * @param lastEpoch the leader epoch of its last batch, or -1
 * @param highWatermark the leader answers as soon as its own is higher
 */
record Wish(
    int leaderEpoch,
    long offset,
    int lastEpoch,
    long startOffset,
    long cleanedOffset,
    long highWatermark) {
  FetchPartition onTheWire(int partition, int maxBytes) {
    FetchPartition wire =
        new FetchPartition()
            .setPartition(partition)
            .setCurrentLeaderEpoch(leaderEpoch)
            .setFetchOffset(offset)
            .setLastFetchedEpoch(lastEpoch)
            .setLogStartOffset(startOffset)
            .setHighWatermark(highWatermark)
            .setPartitionMaxBytes(maxBytes);
    CleanedOffsetField.write(wire, cleanedOffset);
    return wire;
  }
}
