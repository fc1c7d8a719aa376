package dev.freshet.server.controls;

import dev.freshet.server.api.sharefetch.Desk;
import dev.freshet.server.group.AllGroups;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.transaction.TransactionCoordinator;
import dev.freshet.storage.batch.Decompressors;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The parts of one running broker that can be looked at and acted on. */
public record Node(
    int id,
    Controller controller,
    Partitions partitions,
    Decompressors decompressors,
    AllGroups groups,
    TransactionCoordinator transactions,
    Supplier<@Nullable Desk> shareDesk) {

  MetadataImage image() {
    return controller.image();
  }
}
