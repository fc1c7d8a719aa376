package dev.freshet.server.api.records;

import dev.freshet.server.partition.TransactionGate;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.RareLog;
import dev.freshet.storage.batch.BatchValidator;
import java.util.concurrent.Executor;

/** What the writes of every Produce request share. */
record ProduceTools(
    BatchValidator validator,
    TransactionGate transactions,
    int maxDecompressedBytes,
    Executor ioPool,
    Clock clock,
    RareLog faults) {}
