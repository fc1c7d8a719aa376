/** The records of {@code __consumer_offsets}, and their bytes, which are Kafka's. */
@NullMarked
package dev.freshet.server.group.record;

import org.jspecify.annotations.NullMarked;
