package dev.freshet.server.share;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.record.PartitionId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class ShareSessionsTest {
  private static final Holder ANN = new Holder("User:ann", "g", "m");
  private static final Holder BOB = new Holder("User:bob", "g", "m");

  private static final int MAX_PARTITIONS = 100;

  private final ShareSessions sessions = new ShareSessions(1, MAX_PARTITIONS);
  private final CompletableFuture<Void> connection = new CompletableFuture<>();

  @Test
  void anotherUserCannotUseOrCloseASession() {
    sessions.open(ANN, connection);

    assertThat(sessions.resume(BOB, 1).error()).isEqualTo(Errors.SHARE_SESSION_NOT_FOUND);
    assertThat(sessions.resume(BOB, -1).error()).isEqualTo(Errors.SHARE_SESSION_NOT_FOUND);
    assertThat(sessions.resume(ANN, 1).error()).isEqualTo(Errors.NONE);
  }

  @Test
  void aSessionsPlaceIsFreedWithItsConnection() {
    sessions.open(ANN, connection);
    assertThat(sessions.open(BOB, new CompletableFuture<>()).error())
        .isEqualTo(Errors.SHARE_SESSION_LIMIT_REACHED);

    connection.complete(null);

    assertThat(sessions.open(BOB, new CompletableFuture<>()).error()).isEqualTo(Errors.NONE);
  }

  @Test
  void aSessionThatWasOpenedAgainOutlivesItsFirstConnection() {
    sessions.open(ANN, connection);
    sessions.open(ANN, new CompletableFuture<>());

    connection.complete(null);

    assertThat(sessions.resume(ANN, 1).error()).isEqualTo(Errors.NONE);
  }

  @Test
  void aLongGroupIdTakesTheRoomOfPartitions() {
    var wordy = new Holder("User:ann", "g".repeat(6400), "m");
    List<PartitionId> one = List.of(new PartitionId(Uuid.ONE_UUID, 0));
    ShareSession session = sessions.open(wordy, connection).session();
    assertThat(sessions.update(session, one, List.of())).isNull();

    sessions.close(session).join();

    assertThat(sessions.update(sessions.open(BOB, connection).session(), one, List.of()))
        .isEqualTo(one);
  }

  @Test
  void sessionsHoldABoundedNumberOfPartitions() {
    List<PartitionId> most =
        IntStream.range(0, MAX_PARTITIONS)
            .mapToObj(index -> new PartitionId(Uuid.ONE_UUID, index))
            .toList();
    List<PartitionId> another = List.of(new PartitionId(Uuid.ONE_UUID, -1));
    ShareSession full = sessions.open(ANN, connection).session();
    assertThat(sessions.update(full, most, List.of())).hasSameSizeAs(most);

    assertThat(sessions.update(full, another, List.of())).isNull();

    sessions.close(full).join();
    assertThat(sessions.update(sessions.open(BOB, connection).session(), another, List.of()))
        .isEqualTo(another);
  }
}
