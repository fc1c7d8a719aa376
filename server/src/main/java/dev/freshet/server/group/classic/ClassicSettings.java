package dev.freshet.server.group.classic;

/** The broker's limits on classic groups. */
public record ClassicSettings(
    int minSessionTimeoutMs, int maxSessionTimeoutMs, int initialRebalanceDelayMs, int maxSize) {}
