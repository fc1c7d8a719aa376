package dev.freshet.server.group.offsets;

import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.coordinator.Reply;
import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.partition.Producer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.Errors;

/**
 * Lets offsets into a transaction only on the word of its coordinator, and only if no marker of the
 * producer came while that word was on its way. Otherwise no marker would ever follow them. Owned
 * by the executor of a coordinator partition, through which markers pass too.
 */
public final class TransactionalCommits {
  /** The marker of the transaction before can void a verification, but not again and again. */
  private static final int MAX_VERIFICATIONS = 3;

  private final Offsets offsets;
  private final Effects<GroupRecord> effects;

  /** The attempts of each producer whose verification is under way and has not been voided. */
  private final Map<Long, Set<Attempt>> verifying = new HashMap<>();

  public TransactionalCommits(Offsets offsets, Effects<GroupRecord> effects) {
    this.offsets = offsets;
    this.effects = effects;
  }

  /**
   * Commits once {@code verification} says that this partition is in the producer's transaction.
   */
  public void commit(
      CommitRequest request,
      Producer producer,
      Supplier<CompletableFuture<Errors>> verification,
      Reply<CommitResult> reply) {
    new Attempt(request, producer, verification, reply).verify();
  }

  public void onMarker(long producerId) {
    verifying.remove(producerId);
  }

  private final class Attempt {
    private final CommitRequest request;
    private final Producer producer;
    private final Supplier<CompletableFuture<Errors>> verification;
    private final Reply<CommitResult> reply;
    private int verifications;

    Attempt(
        CommitRequest request,
        Producer producer,
        Supplier<CompletableFuture<Errors>> verification,
        Reply<CommitResult> reply) {
      this.request = request;
      this.producer = producer;
      this.verification = verification;
      this.reply = reply;
    }

    void verify() {
      verifications++;
      verifying.computeIfAbsent(producer.id(), id -> new HashSet<>()).add(this);
      var unused =
          verification.get().thenAccept(verdict -> effects.resume(() -> conclude(verdict)));
    }

    private void conclude(Errors verdict) {
      Set<Attempt> unvoided = verifying.get(producer.id());
      boolean stands = unvoided != null && unvoided.remove(this);
      verifying.remove(producer.id(), Set.of());
      if (verdict != Errors.NONE) {
        reply.sendNow(CommitResult.failed(verdict));
      } else if (stands) {
        reply.send(offsets.commit(request, producer));
      } else if (verifications < MAX_VERIFICATIONS) {
        verify();
      } else {
        reply.sendNow(CommitResult.failed(Errors.INVALID_TXN_STATE));
      }
    }
  }
}
