package dev.freshet.server.partition;

/** A partition as transactions name it, on whichever broker it is. */
public record PartitionRef(String topic, int index) {}
