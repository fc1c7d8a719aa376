package dev.freshet.server.metadata.cluster;

import org.apache.kafka.common.Uuid;

/** One partition of one topic. */
record PartitionId(Uuid topicId, int index) {}
