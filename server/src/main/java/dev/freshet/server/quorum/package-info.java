/**
 * The metadata log of a cluster. Apache Ratis elects a leader among the controllers and replicates
 * the entries; every node, voter or not, then reads them from that leader. All of it travels as
 * gRPC calls on the controller listener. A single node loads nothing of this package's.
 */
@NullMarked
package dev.freshet.server.quorum;

import org.jspecify.annotations.NullMarked;
