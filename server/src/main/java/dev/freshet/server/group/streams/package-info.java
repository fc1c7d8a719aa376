/**
 * Streams groups (KIP-1071): the broker lays an application's topology over its topics, and shares
 * the tasks that follow out among the application's threads. It creates no topic itself, but names
 * those that are missing.
 */
@NullMarked
package dev.freshet.server.group.streams;

import org.jspecify.annotations.NullMarked;
