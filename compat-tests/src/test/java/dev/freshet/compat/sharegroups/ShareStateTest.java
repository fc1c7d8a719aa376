package dev.freshet.compat.sharegroups;

import static dev.freshet.compat.sharegroups.RawState.ACKNOWLEDGED;
import static dev.freshet.compat.sharegroups.RawState.ARCHIVED;
import static dev.freshet.compat.sharegroups.RawState.AVAILABLE;
import static dev.freshet.compat.sharegroups.RawState.batch;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The five APIs of the share coordinator. */
final class ShareStateTest extends OneShareGroup {
  private RawState state;

  @BeforeEach
  void findShareCoordinator() {
    state = new RawState(group.client, topic).awaitCoordinator();
  }

  @Test
  void aShareKeyNeedsVersionSixAndAllThreeParts() {
    assertThat(state.find(state.key(), 6).port()).isEqualTo(broker.port());
    assertError(state.find(state.key(), 5).errorCode(), Errors.INVALID_REQUEST);
    for (String key :
        List.of("", "g", "g:0", ":" + topic.id() + ":0", "g:" + topic.id() + ":x", "g:!:0")) {
      assertError(state.find(key, 6).errorCode(), Errors.INVALID_REQUEST);
    }
  }

  @Test
  void eachRecordKeepsItsLatestStateWhateverTheOrderOfTheWrites() {
    state.initialize(1, -1);
    assertThat(state.shown(0)).isEqualTo("from -1");

    state.write(1, 0, 10, batch(10, 29, AVAILABLE, 1));
    state.write(1, 0, -1, batch(15, 19, ACKNOWLEDGED, 2), batch(25, 34, ARCHIVED, 1));
    state.write(1, 0, 12, batch(10, 21, AVAILABLE, 2));
    state.write(1, 0, 11, batch(35, 36, ARCHIVED, 1));

    assertThat(state.shown(0))
        .isEqualTo("from 12 12-14:0:2 15-19:2:2 20-21:0:2 22-24:0:1 25-36:4:1");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void theSummaryHasEpochsAndFromVersionOneTheCount(int version) {
    assertThat(state.summary(version))
        .extracting("startOffset", "stateEpoch", "deliveryCompleteCount")
        .containsExactly(-1L, 0, -1);
    state.initialize(4, 0);
    state.read(7);

    assertThat(state.writeIn(1, 4, 7, 5, 3, batch(6, 8, ACKNOWLEDGED, 1))).isEqualTo(Errors.NONE);

    assertThat(state.summary(version))
        .extracting("startOffset", "stateEpoch", "leaderEpoch", "deliveryCompleteCount")
        .containsExactly(5L, 4, 7, version == 0 ? -1 : 3);
  }

  @Test
  void laterEpochsFenceEarlierOnes() {
    state.initialize(2, 0);
    state.read(3);

    assertError(state.read(2).errorCode(), Errors.FENCED_LEADER_EPOCH);
    assertThat(state.write(2, 2, 9)).isEqualTo(Errors.FENCED_LEADER_EPOCH);
    assertThat(state.write(1, 3, 9)).isEqualTo(Errors.FENCED_STATE_EPOCH);
    assertThat(state.initialize(1, 9)).isEqualTo(Errors.FENCED_STATE_EPOCH);
    assertThat(state.write(2, 3, 4, batch(5, 5, ARCHIVED, 1))).isEqualTo(Errors.NONE);

    assertThat(state.initialize(3, 1)).isEqualTo(Errors.NONE);
    assertThat(state.write(2, 3, 9)).isEqualTo(Errors.FENCED_STATE_EPOCH);
    assertThat(state.shown(3)).isEqualTo("from 1");
  }

  @Test
  void onlyStateThatExistsCanBeReadOrWritten() {
    assertThat(state.delete()).isEqualTo(Errors.NONE);
    assertThat(state.initialize(-1, 0)).isEqualTo(Errors.INVALID_REQUEST);
    state.initialize(1, 0);
    assertError(state.read(-1).errorCode(), Errors.INVALID_REQUEST);
    assertThat(state.delete()).isEqualTo(Errors.NONE);

    assertError(state.read(0).errorCode(), Errors.INVALID_REQUEST);
    assertThat(state.write(1, 0, 0)).isEqualTo(Errors.INVALID_REQUEST);
    var elsewhere = new RawState(group.client, new Topic("", Uuid.randomUuid()));
    Eventually.holds(() -> assertError(elsewhere.read(0).errorCode(), Errors.INVALID_REQUEST));
    Eventually.holds(
        () -> assertThat(elsewhere.initialize(1, 0)).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION));
  }

  @Test
  @Differs("share-state-fencing")
  void staleAndMalformedCallsChangeNothing() {
    state.initialize(1, 0);
    assertThat(state.write(1, 0, 50))
        .as("from a leader that has not read it")
        .isEqualTo(Errors.FENCED_STATE_EPOCH);
    state.read(0);
    state.write(1, 0, 5);

    assertThat(state.initialize(1, 0)).as("a late repeat").isEqualTo(Errors.NONE);
    assertThat(state.write(1, 0, 6, batch(9, 8, ARCHIVED, 1))).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(state.write(1, 0, 6, batch(8, 9, 77, 1))).isEqualTo(Errors.INVALID_REQUEST);

    assertThat(state.shown(0)).isEqualTo("from 5");
  }
}
