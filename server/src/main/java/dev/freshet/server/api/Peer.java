package dev.freshet.server.api;

import java.net.InetSocketAddress;

/**
 * The other end of a connection.
 *
 * @param listenerName the listener that accepted the connection
 * @param principal the user in Kafka's form, such as {@code User:ANONYMOUS}
 */
public record Peer(String listenerName, InetSocketAddress address, String principal) {}
