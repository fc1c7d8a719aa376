package dev.freshet.server;

import dev.freshet.server.api.Api;
import dev.freshet.server.client.Peers;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Endpoint;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.server.runtime.WorkerPool;
import dev.freshet.storage.folder.FolderException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What differs between the start of a single node and that of a node in a cluster. {@link Assembly}
 * calls these in order; a node that is only a controller stops after the first.
 */
interface Membership {
  /** Gives a controller that knows all the metadata, and labels the data folders that are new. */
  Controller open() throws StartupException, FolderException;

  /** Recovers the logs, and sees to it that they are checkpointed at the stop. */
  void recover(Partitions partitions, Map<String, Endpoint> endpoints, WorkerPool syncPool)
      throws StartupException, FolderException;

  /** Makes connections to the other brokers; null on a single node. */
  @Nullable Supplier<Peers> peers();

  /** The APIs that describe and change the quorum. */
  List<Api<?>> apis();

  /** Opens the listeners, and returns once the metadata shows this broker at work. */
  void serve(Runnable openListeners, InitialTopics topics) throws StartupException, FolderException;

  /** Before a clean stop: lets other brokers take over. */
  void handOver();
}
