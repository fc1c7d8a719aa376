package dev.freshet.server.console.ask;

import dev.freshet.server.group.AllGroups;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.partition.Partitions;
import dev.freshet.storage.batch.Decompressors;

/** The parts of this broker from which it answers questions. */
public record LocalBroker(
    int id,
    Controller controller,
    Partitions partitions,
    Decompressors decompressors,
    AllGroups groups) {}
