package dev.freshet.server.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FullDiskTest {
  private static final String VALUE = "v".repeat(100_000);

  private final Rig rig = new Rig();
  private final Client client = rig.connect();

  @BeforeEach
  void makeTheDiskSmall() {
    rig.disk.leaveFree(3 * Rig.RESERVE_BYTES);
  }

  @AfterEach
  void stop() {
    rig.close();
  }

  @Test
  void producersAreRefusedWhileTheReserveServesEveryoneElse() {
    client.createTopic("big", Map.of());
    int stored = fill("big");

    client.createTopic("another", Map.of());
    assertThat(Client.answer(client.commit(client.join(), "big", stored))).isEqualTo(Errors.NONE);
    assertThat(client.values("big")).hasSize(stored).containsOnly(VALUE);
    rig.clock.advance(60_000);
    Path checkpoint = Rig.DATA.resolve("recovery-point-offset-checkpoint");
    Rig.eventually(
        () ->
            rig.disk.exists(checkpoint)
                && new String(rig.disk.readAll(checkpoint), UTF_8).contains("big 0 " + stored));
    assertThat(client.produce("another", VALUE)).isEqualTo(Errors.KAFKA_STORAGE_ERROR);
  }

  @Test
  void writingResumesOnceATopicIsDeleted() {
    client.createTopic("big", Map.of());
    client.createTopic("next", Map.of());
    fill("big");

    client.deleteTopic("big");

    Rig.eventually(() -> client.produce("next", VALUE) == Errors.NONE);
  }

  @Test
  void writingResumesOnceRetentionHasMadeRoom() {
    client.createTopic("big", Map.of("retention.ms", "1000"));
    int stored = fill("big");

    rig.clock.advance(30_000);

    Rig.eventually(() -> client.produce("big", VALUE) == Errors.NONE);
    assertThat(client.fetch("big", stored).logStartOffset()).isEqualTo(stored);
  }

  @Test
  void aWriteThatAnotherProgramLeftNoRoomForIsCutBack() {
    client.createTopic("big", Map.of());
    client.produce("big", "before");
    rig.disk.leaveFree(1000);

    assertThat(client.produce("big", VALUE)).isEqualTo(Errors.KAFKA_STORAGE_ERROR);
    rig.disk.mend();

    assertThat(client.produce("big", "after")).isEqualTo(Errors.NONE);
    assertThat(client.values("big")).containsExactly("before", "after");
  }

  /** Produces until it is refused, and returns how many records were stored. */
  private int fill(String topic) {
    int stored = 0;
    Errors error;
    while ((error = client.produce(topic, VALUE)) == Errors.NONE) {
      stored++;
    }
    assertThat(error.exception()).isInstanceOf(RetriableException.class);
    assertThat(rig.disk.usableBytes(Rig.DATA))
        .isBetween((long) Rig.RESERVE_BYTES, Rig.RESERVE_BYTES + 2L * VALUE.length());
    return stored;
  }
}
