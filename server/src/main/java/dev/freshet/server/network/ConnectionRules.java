package dev.freshet.server.network;

import dev.freshet.server.api.ApiTable;
import dev.freshet.server.meter.RequestMeters;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.RareLog;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** What all connections of a broker share. */
record ConnectionRules(
    ApiTable apis,
    int maxFrameBytes,
    long maxIdleMs,
    Clock clock,
    MemoryBudget budget,
    LongAdder requestCount,
    RareLog refusals,
    Referrals referrals,
    @Nullable RequestMeters meters) {}
