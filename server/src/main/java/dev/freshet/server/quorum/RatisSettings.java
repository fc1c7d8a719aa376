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

  static RaftProperties of(Path folder, Patience patience) {
    var properties = new RaftProperties();
    RaftConfigKeys.Rpc.setType(properties, new RaftTransport());
    RaftServerConfigKeys.setStorageDir(properties, List.of(folder.toFile()));

    pace(properties, patience);
    // How long a leader that lost its majority abstains, though its log may be the only one that
    // can win; but also the pause after which a leader resigns.
    LeaderElection.setLeaderStepDownWaitTime(properties, millis(2500));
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
    // Otherwise one dead voter lets the log grow for ever.
    Log.setPurgeUptoSnapshotIndex(properties, true);
    Log.setPurgeGap(properties, 1);
    Log.setPurgePreservationLogNum(properties, 16);

    ThreadPool.setServerCached(properties, false);
    ThreadPool.setServerSize(properties, 1);
    ThreadPool.setClientCached(properties, false);
    ThreadPool.setClientSize(properties, 1);
    return properties;
  }

  /** Until it has seen a leader, Ratis reads its timeouts here instead of asking. */
  static void pace(RaftProperties properties, Patience patience) {
    Rpc.setFirstElectionTimeoutMin(properties, patience.minRpcTimeout());
    Rpc.setFirstElectionTimeoutMax(properties, patience.maxRpcTimeout());
  }

  static TimeDuration millis(long duration) {
    return TimeDuration.valueOf(duration, TimeUnit.MILLISECONDS);
  }
}
