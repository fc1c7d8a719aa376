/**
 * A small Kafka client on Netty, for Freshet's own requests to a broker. Uses nothing else of
 * Freshet.
 */
@NullMarked
package dev.freshet.server.client;

import org.jspecify.annotations.NullMarked;
