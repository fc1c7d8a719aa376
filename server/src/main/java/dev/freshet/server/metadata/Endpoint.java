package dev.freshet.server.metadata;

/** The address that clients are told to use for one listener of a broker. */
public record Endpoint(String host, int port) {}
