package dev.freshet.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.console.Attention.Concern;
import dev.freshet.server.console.ask.Brokers;
import dev.freshet.server.console.ask.Survey;
import dev.freshet.server.console.ask.Survey.Commit;
import dev.freshet.server.console.ask.Survey.Folder;
import dev.freshet.server.console.ask.Survey.GroupFacts;
import dev.freshet.server.console.ask.Survey.LogFacts;
import dev.freshet.server.controls.GroupReport;
import dev.freshet.server.controls.Lab;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.server.security.acl.Access;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A made-up survey of one partition and one group, on a clock that moves when told to. */
final class SamplerTest {
  @RegisterExtension static final Lab lab = new Lab();

  private final ManualClock clock = new ManualClock();
  private final Sampler sampler = new Sampler(this::survey, this::image, clock, Runnable::run);
  private boolean broken;
  private int surveys;
  private int leaderEpoch;
  private long endOffset;
  private long appendedBytes;
  private long committedOffset;
  private long openFrom = Long.MAX_VALUE;
  private long usableBytes = 50;

  @BeforeEach
  void createTopic() throws Exception {
    lab.createTopic("t", 1);
  }

  @Test
  void viewersShareSamplesAndAnHourAfterTheLastNothingRuns() {
    clock.advance(History.KEPT_MS);
    assertThat(surveys).isZero();

    look();
    look();
    assertThat(surveys).isOne();

    for (int i = 0; i < 200; i++) {
      clock.advance(Sampler.UNWATCHED_EVERY_MS);
    }
    assertThat(surveys).isEqualTo(121);
    assertThat(clock.pendingTimers()).isZero();
  }

  @Test
  void aNewLeadersCountOfBytesIsNotTakenForTraffic() {
    look();
    pass(20, 2000);
    leaderEpoch++;
    var throughput = pass(40, 1_000_000).history().throughput(topic -> true, true);

    assertThat(throughput.recordsPerSecond()).containsExactly(10.0, 20.0);
    assertThat(throughput.bytesPerSecond()).containsExactly(1000.0, 0.0);
  }

  @Test
  void thinningKeepsAnHourItsRatesAndTheDetailOfTheLastMinutes() {
    look();
    for (int i = 0; i < 2000; i++) {
      pass(20, 0);
    }
    History history = look().history();

    assertThat(history.samples()).hasSize(History.MAX_SAMPLES);
    assertThat(history.throughput(topic -> true, false).recordsPerSecond()).containsOnly(10.0);
    assertThat(clock.wallMs() - history.samples().get(0).wallMs())
        .isBetween(History.KEPT_MS * 9 / 10, History.KEPT_MS);
    assertThat(history.samples().subList(220, 240)).allMatch(each -> each.spanMs() == 2000);
  }

  @Test
  void largeSamplesAreKeptInSmallerNumbers() {
    History history = History.EMPTY;
    for (int i = 1; i <= 50; i++) {
      history = history.with(new History.Sample(i, 1, Map.of(), Map.of(), History.MAX_VALUES / 10));
    }

    assertThat(history.samples()).hasSize(10);
  }

  @Test
  void aGrowingLagALongTransactionAndAFullDiskNeedAttention() {
    look();
    for (int i = 0; i < 40; i++) {
      committedOffset = endOffset;
      pass(500, 0);
    }
    assertThat(Attention.in(look())).isEmpty();

    openFrom = endOffset;
    usableBytes = 5;
    for (int i = 0; i < 32; i++) {
      pass(10, 0);
    }

    assertThat(Attention.in(look()))
        .map(Concern::text)
        .containsExactly(
            "A data folder's disk is 95% full.",
            "1 partition has had a transaction open for over a minute, which holds up read_committed consumers.",
            "It has no members: its lag grew from 520 to 820 in 60 seconds.");
  }

  @Test
  void aFaultInASampleThatNobodyWaitsForStaysInTheConsole() {
    look();
    broken = true;
    clock.advance(Sampler.UNWATCHED_EVERY_MS);
    broken = false;

    assertThat(surveys).isEqualTo(2);
    assertThat(look().history().samples()).hasSize(2);
  }

  private Sight look() {
    return sampler.look(Access.ALL);
  }

  private Sight pass(long records, long bytes) {
    endOffset += records;
    appendedBytes += bytes;
    clock.advance(Sampler.FRESH_MS);
    return look();
  }

  private MetadataImage image() {
    return lab.broker().controller().image();
  }

  private Brokers.Replies<Survey.Answer> survey() {
    surveys++;
    if (broken) {
      throw new IllegalStateException("on purpose");
    }
    String id = image().topic("t").id().toString();
    long stableOffset = Math.min(openFrom, endOffset);
    var log = new LogFacts(id, 0, leaderEpoch, 0, stableOffset, endOffset, 0, appendedBytes);
    var report = new GroupReport("g", "classic", "Empty", "", List.of());
    var group = new GroupFacts(report, true, List.of(new Commit("t", 0, committedOffset, 0)));
    var folders = List.of(new Folder(usableBytes, 100));
    var answer = new Survey.Answer(0, folders, List.of(log), List.of(), List.of(group), true);
    return new Brokers.Replies<>(Map.of(1, answer), Map.of());
  }
}
