package dev.freshet.server.group;

import dev.freshet.server.group.record.PartitionId;
import java.util.HashSet;
import java.util.Set;

/** A consumer as tests model it. Its partitions are those that it would be fetching from. */
abstract class ModelMember {
  /** So long that only the tests that shorten it see it run out. */
  int rebalanceMs = 3_600_000;

  final GroupScript script;
  final Set<PartitionId> owned = new HashSet<>();
  Set<String> topics = Set.of("orders");

  /** When it sent the last request that it knows to have renewed its session. */
  long renewedAtMs;

  ModelMember(GroupScript script) {
    this.script = script;
  }

  /** Does the next thing that a client would. */
  abstract void act(boolean answerIsLost);

  abstract void subscribe(Set<String> next);

  abstract void leave();

  boolean wants(String topic) {
    return topics.contains(topic);
  }

  void onTopicsChanged() {}

  /** Drops everything, as a client that has been cut off for a session should. */
  abstract void giveUp();
}
