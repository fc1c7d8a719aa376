/**
 * The partitions that this broker holds: their logs, high watermarks and group commit, and the
 * background work that keeps them in shape. Uses metadata and storage.
 */
@NullMarked
package dev.freshet.server.partition;

import org.jspecify.annotations.NullMarked;
