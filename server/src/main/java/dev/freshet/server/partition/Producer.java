package dev.freshet.server.partition;

/** A producer id at one of its epochs. */
public record Producer(long id, short epoch) {}
