package dev.freshet.server.metadata;

/** Producer ids that nobody has had and nobody else will get: from the first, below the end. */
public record ProducerIdBlock(long firstId, long endId) {}
