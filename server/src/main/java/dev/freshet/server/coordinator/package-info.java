/**
 * Runs a state machine over each partition of an internal topic: decide, append, apply, and answer
 * once the records are safe. It knows nothing of what the records mean; groups and transactions
 * build on it.
 */
@NullMarked
package dev.freshet.server.coordinator;

import org.jspecify.annotations.NullMarked;
