package dev.freshet.server.partition;

import dev.freshet.storage.folder.LogStore;
import dev.freshet.storage.folder.Loss;
import dev.freshet.storage.folder.RepairMark;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The logs that a broker in a cluster found without some committed records when it started. One
 * with holes is kept only until its partition has a leader. Safe for any thread.
 */
final class Losses {
  private static final Logger LOG = LoggerFactory.getLogger(Losses.class);

  private final Set<Log> holed = ConcurrentHashMap.newKeySet();
  private final List<LogId> ids = new ArrayList<>();
  private final Executor pool;

  Losses(LogStore store, List<Partition> recovered, Executor pool) {
    this.pool = pool;
    for (Partition partition : recovered) {
      Log log = partition.log();
      Loss loss = store.lossOf(log);
      if (loss != Loss.NONE) {
        ids.add(log.id());
        LOG.warn(
            "{} has lost committed records. It copies them as soon as another replica leads",
            log.id().name());
      }
      if (loss == Loss.HOLES) {
        holed.add(log);
      }
    }
  }

  List<LogId> ids() {
    return ids;
  }

  boolean hasHoles(Log log) {
    return holed.contains(log);
  }

  /** Whether a log must make way for an empty one, before it takes a role. */
  boolean isToBeCopiedAnew(Log log, Partition.Role role) {
    if (role == Partition.Role.IDLE || !holed.remove(log)) {
      return false;
    }
    if (role == Partition.Role.LEADER && log.isOnline()) {
      pool.execute(() -> acceptHoles(log));
    }
    return role == Partition.Role.FOLLOWER;
  }

  private static void acceptHoles(Log log) {
    LOG.warn("{} leads as it was repaired, since no other replica is as long", log.id().name());
    try {
      RepairMark.remove(log.disk(), log.directory());
    } catch (IOException e) {
      LOG.warn("The next start will not trust {} either: {}", log.id().name(), e.toString());
    }
  }
}
