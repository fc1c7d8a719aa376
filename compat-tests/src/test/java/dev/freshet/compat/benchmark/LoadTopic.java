package dev.freshet.compat.benchmark;

import org.apache.kafka.common.Uuid;

/** A topic that a workload made. */
record LoadTopic(String name, Uuid id, int partitions) {}
