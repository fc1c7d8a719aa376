package dev.freshet.server.config;

/**
 * An address at which clients are served. IPv6 hosts have no brackets.
 *
 * @param name in upper case
 * @param host what to bind; empty for every interface
 * @param port what to bind; 0 for any free port
 * @param advertisedHost what clients are told; never empty
 * @param advertisedPort what clients are told; 0 for the port that was bound
 */
public record Listener(
    String name, String host, int port, String advertisedHost, int advertisedPort) {}
