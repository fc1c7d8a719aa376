/**
 * Keeps a broker's replicas in step with others': followers fetch from their leaders, and leaders
 * ask the controller to change in-sync sets. A single node loads none of it.
 */
@NullMarked
package dev.freshet.server.replication;

import org.jspecify.annotations.NullMarked;
