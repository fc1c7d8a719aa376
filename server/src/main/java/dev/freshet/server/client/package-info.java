/**
 * A small Kafka client on Netty, for Freshet's own requests to a broker. Uses only the packages
 * that sit beside it.
 */
@NullMarked
package dev.freshet.server.client;

import org.jspecify.annotations.NullMarked;
