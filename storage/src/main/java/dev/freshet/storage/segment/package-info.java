/** One segment of a log: its file of batches and its two sparse indexes. Uses batch and disk. */
@NullMarked
package dev.freshet.storage.segment;

import org.jspecify.annotations.NullMarked;
