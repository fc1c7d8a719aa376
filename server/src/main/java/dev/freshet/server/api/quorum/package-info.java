/**
 * The APIs of {@code kafka-metadata-quorum}. Any broker takes them, and asks the quorum's leader.
 */
@NullMarked
package dev.freshet.server.api.quorum;

import org.jspecify.annotations.NullMarked;
