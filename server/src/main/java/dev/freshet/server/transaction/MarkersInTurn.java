package dev.freshet.server.transaction;

import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.partition.TransactionEnd;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.apache.kafka.common.protocol.Errors;

/**
 * Has each producer's writes take turns. A coordinator that has reloaded, or lost patience, repeats
 * its markers, and a straggler of its first attempt must not land in the transaction after. Any
 * thread may use it.
 */
final class MarkersInTurn implements MarkerChannel {
  /** The caller may be an event loop, which writes no more markers than this in one go. */
  private static final int MAX_ON_CALLERS_THREAD = 100;

  private final MarkerChannel channel;
  private final Executor pool;

  /** The latest write of each producer that has one under way. */
  private final Map<Long, CompletableFuture<?>> underWay = new ConcurrentHashMap<>();

  MarkersInTurn(MarkerChannel channel, Executor pool) {
    this.channel = channel;
    this.pool = pool;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Errors are values.
  public CompletableFuture<Map<PartitionRef, Errors>> write(
      TransactionEnd end, Set<PartitionRef> targets) {
    var written = new CompletableFuture<Map<PartitionRef, Errors>>();
    Runnable start =
        () ->
            channel
                .write(end, targets)
                .thenAccept(
                    failures -> {
                      underWay.remove(end.producer().id(), written);
                      written.complete(failures);
                    });
    CompletableFuture<?> earlier = underWay.put(end.producer().id(), written);
    if (earlier != null) {
      earlier.thenRun(() -> pool.execute(start));
    } else if (targets.size() > MAX_ON_CALLERS_THREAD) {
      pool.execute(start);
    } else {
      start.run();
    }
    return written;
  }
}
