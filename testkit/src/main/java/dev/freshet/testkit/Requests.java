package dev.freshet.testkit;

import java.time.Duration;

/**
 * A choice of requests. Narrow it, and then say what is to go wrong with them from now on.
 * Immutable: narrowing returns a new choice.
 */
public interface Requests {
  /** Only those about this topic. */
  Requests topic(String name);

  /** Only those about a partition with this index. */
  Requests partition(int index);

  /** Only those from clients with this {@code client.id}. */
  Requests clientId(String id);

  /** Only those that reach this node. */
  Requests node(int id);

  /** Only the next so many, instead of all until the fault is removed. */
  Requests times(int count);

  /**
   * Answers them with an error, and does not carry them out.
   *
   * @param error its name in the protocol, such as {@code NOT_LEADER_OR_FOLLOWER}
   */
  Fault failWith(String error);

  /** Holds each up for this long, in real time, or until the fault is removed. */
  Fault delay(Duration delay);

  /** Drops their connection before they are carried out. */
  Fault disconnect();

  /** Carries them out, and drops their connection in place of the answer. */
  Fault loseAnswer();
}
