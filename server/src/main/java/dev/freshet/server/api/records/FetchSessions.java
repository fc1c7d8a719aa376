package dev.freshet.server.api.records;

import dev.freshet.server.runtime.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The bounded cache of fetch sessions. A client that gets none still works, with full requests. The
 * monitor guards the cache.
 */
final class FetchSessions {
  static final int MAX_PARTITIONS =
      (int) Math.min(500_000, Runtime.getRuntime().maxMemory() / 2000);

  private static final int OPENING_EPOCH = 0;
  private static final int SESSIONLESS_EPOCH = -1;
  private static final int MAX_TOPIC_NAME_LENGTH = 249;

  /** A session that was used more recently keeps its place against a newcomer. */
  private static final long EVICTABLE_AFTER_MS = 120_000;

  /**
   * What one request is to read.
   *
   * @param incremental whether the answer leaves out what the client already knows
   */
  record Plan(
      Errors error,
      List<FetchTarget> targets,
      @Nullable FetchSession session,
      boolean incremental) {
    static Plan refused(Errors error) {
      return new Plan(error, List.of(), null, false);
    }
  }

  private record Slot(FetchSession session, int partitions, long usedMs) {}

  private final int maxSessions;
  private final Clock clock;
  private final RandomGenerator random;

  /** Least recently used first. */
  private final Map<Integer, Slot> slots = new LinkedHashMap<>();

  private int partitions;

  FetchSessions(int maxSessions, Clock clock, RandomGenerator random) {
    this.maxSessions = maxSessions;
    this.clock = clock;
    this.random = random;
  }

  Plan plan(FetchRequestData request, FetchTerms terms) {
    boolean withTopicIds = terms.byTopicId();
    List<FetchTarget> listed = FetchTarget.listedIn(request, terms.fromFollower());
    int epoch = request.sessionEpoch();
    if (epoch == OPENING_EPOCH || epoch == SESSIONLESS_EPOCH) {
      if (request.sessionId() != 0 && find(request.sessionId(), terms) != null) {
        remove(request.sessionId());
      }
      boolean opens = epoch == OPENING_EPOCH && !listed.isEmpty() && isFitToKeep(listed);
      return new Plan(Errors.NONE, listed, opens ? open(listed, terms) : null, false);
    }
    FetchSession session = find(request.sessionId(), terms);
    if (session == null) {
      return Plan.refused(Errors.FETCH_SESSION_ID_NOT_FOUND);
    }
    Errors error = session.advance(request, listed, withTopicIds);
    if (error != Errors.NONE) {
      return Plan.refused(error);
    }
    List<FetchTarget> targets = session.targets();
    if (!targets.isEmpty() && isFitToKeep(listed) && keep(session, targets.size())) {
      return new Plan(Errors.NONE, targets, session, true);
    }
    remove(session.id());
    return targets.isEmpty()
        ? new Plan(Errors.NONE, targets, null, false)
        : Plan.refused(Errors.FETCH_SESSION_ID_NOT_FOUND);
  }

  /** The count of partitions bounds the memory only if no name is longer than a topic's can be. */
  private static boolean isFitToKeep(List<FetchTarget> targets) {
    for (FetchTarget target : targets) {
      if (target.key().topic().length() > MAX_TOPIC_NAME_LENGTH) {
        return false;
      }
    }
    return true;
  }

  private synchronized @Nullable FetchSession open(List<FetchTarget> targets, FetchTerms terms) {
    int id;
    do {
      id = random.nextInt(1, Integer.MAX_VALUE);
    } while (slots.containsKey(id));
    FetchSession session = new FetchSession(id, terms.principal(), terms.byTopicId(), targets);
    return keep(session, targets.size()) ? session : null;
  }

  /** Another principal's session is not found, since its answers would name that one's topics. */
  private synchronized @Nullable FetchSession find(int id, FetchTerms terms) {
    Slot slot = slots.get(id);
    return slot != null && slot.session().isOf(terms.principal()) ? slot.session() : null;
  }

  /** Stores a session as the most recently used, if room can be made for it. */
  private synchronized boolean keep(FetchSession session, int size) {
    remove(session.id());
    long nowMs = clock.monotonicMs();
    while (slots.size() >= maxSessions || partitions + size > MAX_PARTITIONS) {
      Slot oldest = slots.isEmpty() ? null : slots.values().iterator().next();
      if (oldest == null || nowMs - oldest.usedMs() < EVICTABLE_AFTER_MS) {
        return false;
      }
      remove(oldest.session().id());
    }
    slots.put(session.id(), new Slot(session, size, nowMs));
    partitions += size;
    return true;
  }

  private synchronized void remove(int id) {
    Slot removed = slots.remove(id);
    partitions -= removed == null ? 0 : removed.partitions();
  }
}
