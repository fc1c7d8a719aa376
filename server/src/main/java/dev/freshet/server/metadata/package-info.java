/**
 * What the cluster knows about itself: brokers, topics, configs and producer ids.
 *
 * <p>The {@link dev.freshet.server.metadata.Controller} decides on records, appends them to the
 * metadata log, and applies them to an immutable {@link dev.freshet.server.metadata.MetadataImage}.
 * The same applying runs when the log is replayed. What only a cluster decides is in {@code
 * cluster}. This package may use storage, config and runtime.
 */
@NullMarked
package dev.freshet.server.metadata;

import org.jspecify.annotations.NullMarked;
