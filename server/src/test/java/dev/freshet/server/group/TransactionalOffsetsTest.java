package dev.freshet.server.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.offsets.CommitRequest;
import dev.freshet.server.group.offsets.CommitResult;
import dev.freshet.server.group.offsets.FetchedOffsets;
import dev.freshet.server.group.offsets.PartitionName;
import dev.freshet.server.group.record.CommittedOffset;
import dev.freshet.server.partition.Producer;
import dev.freshet.server.partition.TransactionEnd;
import dev.freshet.storage.batch.Marker;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TransactionalOffsetsTest extends GroupScript {
  private static final PartitionName ORDERS = new PartitionName("orders", 0);
  private static final Producer ANN = new Producer(1, (short) 0);
  private static final Producer BOB = new Producer(2, (short) 0);

  private final Deque<CompletableFuture<Errors>> verifications = new ArrayDeque<>();

  @Test
  void aMarkerVoidsTheVerificationThatItOvertakes() {
    CompletableFuture<CommitResult> commit = startCommit(ANN, 1);
    end(ANN, false);

    verifications.remove().complete(Errors.NONE);
    assertThat(commit).isNotDone();
    verifications.remove().complete(Errors.TRANSACTION_ABORTABLE);

    assertThat(now(commit).error()).isEqualTo(Errors.TRANSACTION_ABORTABLE);
    assertThat(log.records()).isEmpty();
  }

  @Test
  void theMarkerOfAnotherProducerVoidsNothing() {
    CompletableFuture<CommitResult> commit = startCommit(ANN, 1);
    end(BOB, false);

    verifications.remove().complete(Errors.NONE);

    assertThat(now(commit).error()).isEqualTo(Errors.NONE);
  }

  @Test
  void aPendingOffsetKeepsItsGroupAndItsPredecessorFromExpiring() {
    restartWith("offsets.retention.minutes", 1);
    assertThat(groups.commitOffsets(request(1))).isDone();
    commit(ANN, 2);

    clock.advance(3_600_000);
    assertThat(fetch().offsets().get(ORDERS).offset()).isEqualTo(1);
    end(ANN, true);

    assertThat(fetch().offsets().get(ORDERS).offset()).isEqualTo(2);
  }

  @Test
  void aPendingOffsetGoesWithItsTopic() {
    commit(ANN, 1);
    createTopic("orders");

    assertThat(fetch().unstable()).isEmpty();
    end(ANN, true);
    assertThat(fetch().offsets()).isEmpty();
  }

  /** The offsets only rise, so the latest record that counts is the highest. */
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void theLatestCommittedRecordWinsLiveAndOnReplay(long seed) {
    var random = new Random(seed);
    Map<Producer, Long> pending = new HashMap<>();
    long expected = -1;
    for (long offset = 0; offset < 500; offset++) {
      var producer = new Producer(random.nextInt(3), (short) 0);
      switch (random.nextInt(12)) {
        case 0 -> restart();
        case 1 -> {
          assertThat(groups.commitOffsets(request(offset))).isDone();
          expected = offset;
        }
        case 2 -> {
          assertThat(groups.deleteOffsets(GROUP, Set.of(ORDERS))).isDone();
          pending.clear();
          expected = -1;
        }
        case 3, 4 -> {
          end(producer, false);
          pending.remove(producer);
        }
        case 5, 6, 7 -> {
          end(producer, true);
          expected = Math.max(expected, Objects.requireNonNullElse(pending.remove(producer), -1L));
        }
        default -> {
          commit(producer, offset);
          pending.put(producer, offset);
        }
      }
      CommittedOffset found = fetch().offsets().get(ORDERS);
      assertThat(found == null ? -1 : found.offset()).isEqualTo(expected);
      assertThat(fetch().unstable().isEmpty()).isEqualTo(pending.isEmpty());
    }
  }

  private CommitRequest request(long offset) {
    var entry = new CommitRequest.Entry("orders", topics.get("orders"), 0, offset, -1, "");
    return new CommitRequest(GROUP, OUTSIDER, CommitRequest.DEFAULT_RETENTION, List.of(entry));
  }

  private CompletableFuture<CommitResult> startCommit(Producer producer, long offset) {
    return groups.commitOffsets(
        request(offset),
        producer,
        () -> {
          verifications.add(new CompletableFuture<>());
          return verifications.getLast();
        });
  }

  private void commit(Producer producer, long offset) {
    CompletableFuture<CommitResult> commit = startCommit(producer, offset);
    verifications.remove().complete(Errors.NONE);
    assertThat(now(commit).error()).isEqualTo(Errors.NONE);
  }

  private void end(Producer producer, boolean commit) {
    var end = new TransactionEnd(producer, new Marker(commit, 0), false);
    assertThat(now(groups.endTransaction(0, end))).isEqualTo(Errors.NONE);
  }

  private FetchedOffsets fetch() {
    return now(groups.fetchOffsets(GROUP, null, List.of(ORDERS)));
  }
}
