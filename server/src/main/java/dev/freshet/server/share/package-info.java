/**
 * Share groups as the leader of a partition sees them: who holds which records, and for how long.
 * {@link dev.freshet.server.share.Window} decides and does no I/O; {@link
 * dev.freshet.server.share.SharePartition} gives it a lock, a clock and a store.
 */
@NullMarked
package dev.freshet.server.share;

import org.jspecify.annotations.NullMarked;
