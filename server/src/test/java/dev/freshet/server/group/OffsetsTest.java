package dev.freshet.server.group;

import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.offsets.CommitRequest;
import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.group.record.GroupRecordCodec;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class OffsetsTest extends GroupScript {
  private static final long MINUTE_MS = 60_000;
  private static final long RETENTION_MS = 10 * MINUTE_MS;

  private final Client ann = new Client();

  @BeforeEach
  void checkEveryMinute() {
    restartWith("offsets.retention.minutes", RETENTION_MS / MINUTE_MS);
    restartWith("offsets.retention.check.interval.ms", MINUTE_MS);
    clock.advance(Sweeper.FIRST_PASS_DELAY_MS); // From here, checks fall on whole minutes.
  }

  @Test
  void offsetsOfAnActiveGroupExpireOnlyForTopicsThatItNoLongerReads() {
    stableGroup(ann);
    ann.commit("orders", 1);
    ann.commit("payments", 2);

    advanceWithHeartbeats(RETENTION_MS - 1, ann);
    assertThat(offsets()).containsOnlyKeys("orders", "payments");
    advanceWithHeartbeats(1, ann);

    assertThat(offsets()).containsOnlyKeys("orders");
  }

  @ParameterizedTest
  @ValueSource(strings = {"consumer", "connect"})
  void aGroupWhoseMetadataIsUnreadableKeepsAllOffsets(String protocolType) {
    ann.protocolType = protocolType;
    ann.metadata = new byte[] {0, 0, 127, 127, 127, 127, -1, -1};
    stableGroup(ann);
    ann.commit("payments", 2);

    advanceWithHeartbeats(2 * RETENTION_MS, ann);

    assertThat(offsets()).containsOnlyKeys("payments");
  }

  @Test
  void expiryCountsFromWhenTheGroupEmptiedAcrossARestartAndTakesTheGroup() {
    stableGroup(ann);
    ann.commit("orders", 1);
    advanceWithHeartbeats(2 * RETENTION_MS, ann);
    ann.leave();
    clock.advance(MINUTE_MS - Sweeper.FIRST_PASS_DELAY_MS);
    restart();

    clock.advance(RETENTION_MS - MINUTE_MS);
    assertThat(offsets()).containsOnlyKeys("orders");
    clock.advance(Sweeper.FIRST_PASS_DELAY_MS);

    restart();
    assertThat(offsets()).isEmpty();
    assertThat(state()).isEqualTo("Dead");
  }

  @Test
  void anOffsetSetOnAnEmptyGroupGetsTheWholeRetention() {
    stableGroup(ann);
    ann.commit("orders", 1);
    ann.leave();
    clock.advance(RETENTION_MS - MINUTE_MS);
    now(commit(OUTSIDER, "payments", 2));

    clock.advance(RETENTION_MS - 1);
    assertThat(offsets()).containsOnlyKeys("payments");
    clock.advance(1);
    assertThat(offsets()).isEmpty();
  }

  @Test
  void aCommitsOwnRetentionHoldsAcrossARestart() {
    commitFor(2 * MINUTE_MS, "orders");
    commitFor(Long.MAX_VALUE, "payments");
    restart();

    clock.advance(3 * MINUTE_MS);
    assertThat(offsets()).containsOnlyKeys("payments");
    clock.advance(2 * RETENTION_MS);
    assertThat(offsets()).containsOnlyKeys("payments");
  }

  @Test
  void anEmptyGroupWithNoOffsetsGoesAtTheNextCheck() {
    stableGroup(ann);
    ann.leave();
    groups.sweep();
    assertThat(state()).isEqualTo("Empty");

    clock.advance(MINUTE_MS);

    assertThat(state()).isEqualTo("Dead");
  }

  @Test
  void expiryGoesInStepsThatWaitForTheirWrites() {
    int groupCount = 3 * Sweeper.ITEMS_PER_STEP;
    for (int i = 0; i < groupCount; i++) {
      now(
          groups.commitOffsets(
              new CommitRequest("g" + i, OUTSIDER, -1, List.of(entry("orders", 0, 1, "")))));
    }
    log.holdSyncs();

    clock.advance(RETENTION_MS);
    assertThat(log.records()).hasSize(groupCount + Sweeper.ITEMS_PER_STEP);
    log.finishSync(NONE);

    assertThat(now(groups.list()).groups()).isEmpty();
  }

  @Test
  void offsetsGoWithTheirTopic() {
    now(commit(OUTSIDER, "orders", 1));
    now(commit(OUTSIDER, "payments", 2));

    topics.remove("orders");
    assertThat(offsets()).containsOnlyKeys("payments");
    groups.sweep();

    assertThat(tombstones()).containsExactly(new GroupRecord.OffsetDeleted(GROUP, "orders", 0));
  }

  @Test
  void aRecreatedTopicStartsWithNoOffsetsEvenIfACrashCameBeforeTheTombstones() {
    now(commit(OUTSIDER, "orders", 1));
    commitFor(RETENTION_MS, "payments");
    createTopic("orders");
    createTopic("payments");
    restart();

    assertThat(offsets()).isEmpty();
    now(commit(OUTSIDER, "payments", 3));
    clock.advance(Sweeper.FIRST_PASS_DELAY_MS);

    assertThat(offsets()).isEqualTo(Map.of("payments", 3L));
    assertThat(tombstones()).containsExactly(new GroupRecord.OffsetDeleted(GROUP, "orders", 0));
  }

  @Test
  void aCommitTooLargeForABatchStoresNothing() {
    stableGroup(ann);
    log.maxBatchBytes = 1000;
    var entries = List.of(entry("orders", 0, 1, ""), entry("payments", 0, 1, "x".repeat(1000)));

    var result = now(groups.commitOffsets(new CommitRequest(GROUP, ann.claim(), -1, entries)));

    assertThat(result.errorOf(0)).isEqualTo(Errors.UNKNOWN_SERVER_ERROR);
    assertThat(offsets()).isEmpty();
    assertThat(log.replays).isOne();
  }

  @Test
  void aGroupWithMoreOffsetsThanOneBatchHoldsCanBeDeleted() {
    log.maxBatchBytes = 1000;
    for (int partition = 0; partition < 500; partition++) {
      var entries = List.of(entry("orders", partition, 1, ""));
      now(groups.commitOffsets(new CommitRequest(GROUP, OUTSIDER, -1, entries)));
    }

    assertThat(now(groups.delete(GROUP, () -> null))).isEqualTo(NONE);

    restart();
    assertThat(offsets()).isEmpty();
    assertThat(state()).isEqualTo("Dead");
  }

  @Test
  void aGroupIdThatNoRecordCanHoldIsRefused() {
    var entries = List.of(entry("orders", 0, 1, ""));
    var request = new CommitRequest("\uFFFD".repeat(11_000), OUTSIDER, -1, entries);

    assertThat(now(groups.commitOffsets(request)).error()).isEqualTo(Errors.INVALID_GROUP_ID);
  }

  private void commitFor(long retentionMs, String topic) {
    var request = new CommitRequest(GROUP, OUTSIDER, retentionMs, List.of(entry(topic, 0, 1, "")));
    assertThat(now(groups.commitOffsets(request)).error()).isEqualTo(NONE);
  }

  private List<GroupRecord> tombstones() {
    return log.records().stream()
        .filter(record -> record.value() == null)
        .map(record -> new GroupRecordCodec().decode(ByteBuffer.wrap(record.key()), null))
        .toList();
  }
}
