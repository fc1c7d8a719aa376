/**
 * Answers {@code /metrics}. Each scrape reads the broker's state and its plain counters anew, so
 * nothing outlives its topic or group, and each caller sees only what its ACLs allow.
 */
@NullMarked
package dev.freshet.server.metrics;

import org.jspecify.annotations.NullMarked;
