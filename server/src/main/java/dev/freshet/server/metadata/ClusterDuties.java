package dev.freshet.server.metadata;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/** What a {@link Controller} leaves to others because only a node of a cluster needs it. */
public interface ClusterDuties {
  /** This node began or ceased to lead. Called on the controller's executor. */
  void leads(boolean leads);

  /** Answers {@link MetadataLog#ask} on the leading node. Called from any thread. */
  CompletableFuture<byte[]> answer(byte[] question);

  /** See {@link Controller#alterIsr}. */
  CompletableFuture<List<Errors>> alterIsr(List<IsrChange> changes);

  /** See {@link Controller#replicaFailed}. */
  void replicaFailed(Uuid topicId, int partition);
}
