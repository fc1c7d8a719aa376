/**
 * The consumer group protocol of KIP-848. The coordinator computes a target for each member, and
 * each heartbeat moves its sender a step toward it: first it gives partitions up, then it gets
 * those that nobody else holds. No member waits for a group-wide barrier.
 *
 * <p>Uses {@code classic}, because a live group can change protocol, and have members of both.
 */
@NullMarked
package dev.freshet.server.group.consumer;

import org.jspecify.annotations.NullMarked;
