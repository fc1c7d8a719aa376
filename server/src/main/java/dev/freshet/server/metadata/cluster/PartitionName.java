package dev.freshet.server.metadata.cluster;

/** A partition as an operator names it. */
public record PartitionName(String topic, int index) {}
