/**
 * What only a cluster decides: which brokers live, who leads each partition, who is in sync, and
 * where replicas move.
 *
 * <p>{@link dev.freshet.server.metadata.cluster.ClusterMember} is one node's part in it. The rules
 * do no I/O; time, randomness and the network are passed in, so that a simulation can drive many
 * nodes on one thread.
 */
@NullMarked
package dev.freshet.server.metadata.cluster;

import org.jspecify.annotations.NullMarked;
