package dev.freshet.server.controls;

import dev.freshet.server.group.AllGroups;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.transaction.TransactionCoordinator;
import dev.freshet.storage.batch.Decompressors;

/** The parts of one running broker that can be looked at and acted on. */
public record Node(
    int id,
    Controller controller,
    Partitions partitions,
    Decompressors decompressors,
    AllGroups groups,
    TransactionCoordinator transactions) {

  MetadataImage image() {
    return controller.image();
  }
}
