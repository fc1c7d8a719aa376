package dev.freshet.testkit;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * What a test can do to a {@link Freshet} that no Kafka client can. Each call covers all nodes, and
 * returns once clients can see its effect.
 *
 * <p>A wait outlasts a missing topic, group or leader. When its time is up, it throws an {@link
 * AssertionError} that says what it saw.
 */
public interface Controls {
  /** How long a wait lasts that is given no timeout. */
  Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);

  /** Begins a fault for requests of any API. */
  Requests requests();

  /**
   * Begins a fault for the requests of one API.
   *
   * <pre>{@code
   * Fault fault = broker.requests("Produce").topic("orders").times(2).failWith("NOT_ENOUGH_REPLICAS");
   * }</pre>
   *
   * @param api its name in the protocol, such as {@code Produce}, {@code Fetch} or {@code EndTxn}
   */
  Requests requests(String api);

  /** What time the broker thinks it is. */
  Instant now();

  /**
   * Skips time. On return, records, offsets, transactions and the sessions of members that are gone
   * have expired as they would have in that time. Members that are connected stay.
   */
  void advanceClock(Duration by);

  /** Leaves only the latest record of each key in a compacted topic, up to its very end. */
  void compact(String topic);

  /** Removes a group's members as if their sessions had ended, and returns how many there were. */
  int expireMembers(String group);

  /**
   * Returns to the state after the start: removes all topics, groups, offsets, transactions, faults
   * and changed configs, puts the clock back, and creates the builder's topics anew. Connections,
   * users and ACLs stay.
   */
  void reset();

  /** What a {@code read_committed} consumer would get, by partition and then by offset. */
  List<StoredRecord> records(String topic);

  /** Waits until a topic has at least so many {@link #records}, and returns them all. */
  List<StoredRecord> awaitRecords(String topic, int count, Duration timeout);

  default List<StoredRecord> awaitRecords(String topic, int count) {
    return awaitRecords(topic, count, DEFAULT_TIMEOUT);
  }

  /** Waits until a group has exactly so many members, and no rebalance is under way. */
  void awaitStableGroup(String group, int members, Duration timeout);

  default void awaitStableGroup(String group, int members) {
    awaitStableGroup(group, members, DEFAULT_TIMEOUT);
  }

  /** Waits until a group has committed every record of the topics that it consumes. */
  void awaitNoLag(String group, Duration timeout);

  default void awaitNoLag(String group) {
    awaitNoLag(group, DEFAULT_TIMEOUT);
  }
}
