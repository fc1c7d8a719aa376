package dev.freshet.server.transaction;

import org.jspecify.annotations.Nullable;

/** A record of {@code __transaction_state}. Without a transaction it is the id's tombstone. */
record TransactionRecord(String transactionalId, @Nullable Transaction transaction) {}
