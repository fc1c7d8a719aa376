package dev.freshet.server.share;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.sharestate.SharePartitionKey;
import dev.freshet.server.sharestate.ShareStates;
import dev.freshet.server.sharestate.StateBatch;
import dev.freshet.server.sharestate.StoredState;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;

/** One stored state, kept offset by offset under the rules that {@link ShareStates} promises. */
final class MemoryStates implements ShareStates {
  final TreeMap<Long, StateBatch> byOffset = new TreeMap<>();
  long startOffset;
  int stateEpoch;
  int reads;
  int writes;

  /** While it is not NONE, calls fail with it and change nothing. */
  Errors failure = Errors.NONE;

  @Override
  public CompletableFuture<StoredState> read(SharePartitionKey key, int leaderEpoch) {
    reads++;
    return completedFuture(
        new StoredState(failure, stateEpoch, leaderEpoch, startOffset, -1, batches()));
  }

  @Override
  public CompletableFuture<Errors> write(
      SharePartitionKey key,
      int stateEpoch,
      int leaderEpoch,
      long startOffset,
      int deliveryCompleteCount,
      List<StateBatch> batches) {
    writes++;
    Errors error = stateEpoch < this.stateEpoch ? Errors.FENCED_STATE_EPOCH : failure;
    if (error == Errors.NONE) {
      store(startOffset, batches);
    }
    return completedFuture(error);
  }

  List<StateBatch> batches() {
    return List.copyOf(byOffset.values());
  }

  void store(long startOffset, List<StateBatch> batches) {
    var strength = Comparator.comparing(StateBatch::deliveryCount).thenComparing(StateBatch::state);
    for (StateBatch batch : batches) {
      for (long offset = batch.firstOffset(); offset <= batch.lastOffset(); offset++) {
        var one = new StateBatch(offset, offset, batch.state(), batch.deliveryCount());
        byOffset.merge(offset, one, (old, next) -> strength.compare(next, old) > 0 ? next : old);
      }
    }
    this.startOffset = Math.max(this.startOffset, startOffset);
    byOffset.headMap(this.startOffset).clear();
  }
}
