package dev.freshet.server.config;

/** The times in force for one group: its own configs, or else the broker's settings. */
public record GroupTiming(
    int sessionTimeoutMs, int heartbeatIntervalMs, int assignmentIntervalMs) {}
