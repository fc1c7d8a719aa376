package dev.freshet.server.group.assignor;

import org.apache.kafka.common.Uuid;

/** A topic as far as assignment goes. */
public record AssignableTopic(Uuid id, int partitionCount) {}
