/**
 * Record batches of format 2: a view over their bytes, reading, validation and building. Uses
 * codec.
 */
@NullMarked
package dev.freshet.storage.batch;

import org.jspecify.annotations.NullMarked;
