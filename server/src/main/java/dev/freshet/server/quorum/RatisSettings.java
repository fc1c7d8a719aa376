package dev.freshet.server.quorum;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys.LeaderElection;
import org.apache.ratis.server.RaftServerConfigKeys.Log;
import org.apache.ratis.server.RaftServerConfigKeys.Rpc;
import org.apache.ratis.server.RaftServerConfigKeys.Snapshot;
import org.apache.ratis.server.RaftServerConfigKeys.ThreadPool;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** Where Freshet departs from Ratis' defaults. */
final class RatisSettings {
  private RatisSettings() {}

  static RaftProperties of(Path folder) {
    var properties = new RaftProperties();
    RaftConfigKeys.Rpc.setType(properties, new RaftTransport());
    RaftServerConfigKeys.setStorageDir(properties, List.of(folder.toFile()));

    Rpc.setTimeoutMin(properties, millis(300));
    Rpc.setTimeoutMax(properties, millis(600));
    // A leader that lost its majority may hold the only log that can win the next election.
    LeaderElection.setLeaderStepDownWaitTime(properties, millis(1000));
    // By default a pause of a minute, such as a laptop's sleep, closes the server for good.
    RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(36_500, TimeUnit.DAYS));
    RaftServerConfigKeys.setStagingTimeout(properties, millis(10_000));
    RaftServerConfigKeys.setStagingCatchupGap(properties, 64);

    int entryBytes = 2 * Command.PART_BYTES;
    Log.Appender.setBufferByteLimit(properties, SizeInBytes.valueOf(entryBytes));
    Log.Appender.setBufferElementLimit(properties, 16);
    Log.Appender.setSnapshotChunkSizeMax(properties, SizeInBytes.valueOf(History.SLICE_BYTES));
    Log.setWriteBufferSize(properties, SizeInBytes.valueOf(entryBytes + 8));
    Log.setSegmentSizeMax(properties, SizeInBytes.ONE_MB);
    Log.setPreallocatedSize(properties, SizeInBytes.valueOf(64 << 10));
    Log.setSegmentCacheNumMax(properties, 2);
    Log.setForceSyncNum(properties, 1); // So that a crash can tear no entry but the last.
    Log.setLogMetadataEnabled(properties, false); // It would double the syncs.
    Log.setAppendEntriesComposeEnabled(properties, false); // It runs on the JVM's common pool.

    // LogMachine decides when a snapshot is due.
    Snapshot.setAutoTriggerEnabled(properties, true);
    Snapshot.setAutoTriggerThreshold(properties, 1);
    Log.setPurgeUptoSnapshotIndex(
        properties, true); // Or one dead voter lets the log grow for ever.
    Log.setPurgeGap(properties, 1);
    Log.setPurgePreservationLogNum(properties, 16);

    ThreadPool.setServerCached(properties, false);
    ThreadPool.setServerSize(properties, 1);
    ThreadPool.setClientCached(properties, false);
    ThreadPool.setClientSize(properties, 1);
    return properties;
  }

  private static TimeDuration millis(long duration) {
    return TimeDuration.valueOf(duration, TimeUnit.MILLISECONDS);
  }
}
