/**
 * The classic group protocol: members join, the coordinator picks a leader, and the leader hands
 * out the assignment. Whether a rebalance is eager or cooperative is up to the clients.
 */
@NullMarked
package dev.freshet.server.group.classic;

import org.jspecify.annotations.NullMarked;
