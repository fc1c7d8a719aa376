/**
 * The transaction coordinator: a state machine over each partition of {@code __transaction_state}.
 * It knows nothing of groups, and reaches partitions only through a {@link
 * dev.freshet.server.transaction.MarkerChannel}.
 */
@NullMarked
package dev.freshet.server.transaction;

import org.jspecify.annotations.NullMarked;
