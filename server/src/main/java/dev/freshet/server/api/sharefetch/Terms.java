package dev.freshet.server.api.sharefetch;

import dev.freshet.server.share.Demand;

/** The limits of one ShareFetch, over all its partitions. */
record Terms(Demand demand, int maxWaitMs, int minBytes, int maxBytes) {}
