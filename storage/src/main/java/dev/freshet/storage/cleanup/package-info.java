/**
 * Retention and compaction, each a blocking pass over one log. Uses log, segment, batch and disk.
 */
@NullMarked
package dev.freshet.storage.cleanup;

import org.jspecify.annotations.NullMarked;
