/**
 * Kafka's four compression formats. Reading goes a chunk at a time with reused buffers, so a small
 * batch cannot claim much memory. Uses nothing else of Freshet.
 */
@NullMarked
package dev.freshet.storage.codec;

import org.jspecify.annotations.NullMarked;
