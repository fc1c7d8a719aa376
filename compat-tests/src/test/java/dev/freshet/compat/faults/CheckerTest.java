package dev.freshet.compat.faults;

import static dev.freshet.compat.faults.History.Outcome.ABORTED;
import static dev.freshet.compat.faults.History.Outcome.ACKNOWLEDGED;
import static dev.freshet.compat.faults.History.Outcome.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.faults.Checker.Kind;
import dev.freshet.compat.faults.Checker.Violation;
import dev.freshet.compat.faults.History.Entry;
import dev.freshet.compat.faults.History.Outcome;
import dev.freshet.compat.faults.History.Read;
import dev.freshet.compat.faults.History.Write;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** The checker finds each thing that it is there to find, and nothing in what is allowed. */
class CheckerTest {
  private static final Entry A = at(0, "a");
  private static final Entry B = at(1, "b");
  private static final Entry C = at(2, "c");

  private final History history = new History();

  @Test
  void acceptsEitherEndOfAWriteWhoseOutcomeIsUnknown() {
    wrote(ACKNOWLEDGED, A);
    wrote(UNKNOWN, B, at(-1, "c"));
    read(A);

    assertThat(findings(A)).isEmpty();
    assertThat(findings(A, B, C)).isEmpty();
    assertThat(findings(A, C)).containsExactly(Kind.PARTIAL_TRANSACTION);
  }

  @Test
  void findsAnAcknowledgedWriteThatIsGoneOrHasMoved() {
    wrote(ACKNOWLEDGED, A);

    assertThat(findings()).containsExactly(Kind.LOST_WRITE);
    assertThat(findings(at(1, "a"))).containsExactly(Kind.LOST_WRITE);
  }

  @Test
  void findsADuplicateAndARecordFromNowhere() {
    wrote(ACKNOWLEDGED, A);

    assertThat(findings(A, at(1, "a"))).containsExactly(Kind.DUPLICATE);
    assertThat(findings(A, B)).containsExactly(Kind.NEVER_WRITTEN);
  }

  @Test
  void findsWritesThatOvertookEachOther() {
    wrote(ACKNOWLEDGED, B);
    wrote(ACKNOWLEDGED, A);

    assertThat(findings(A, B)).containsExactly(Kind.REORDERED);
  }

  @Test
  void findsAnAbortedRecordEvenIfOnlyOneReaderEverSawIt() {
    wrote(ABORTED, at(-1, "a"));
    assertThat(findings()).isEmpty();
    assertThat(findings(A)).containsExactly(Kind.ABORTED_READ);

    read(A);
    assertThat(findings()).contains(Kind.ABORTED_READ);
  }

  @Test
  void tellsAnAbortedRecordFromItsSecondAttempt() {
    wrote(ABORTED, A);
    wrote(UNKNOWN, at(-1, "a"));

    assertThat(findings(at(2, "a"))).isEmpty();
    assertThat(findings(A)).containsExactly(Kind.ABORTED_READ);
  }

  @Test
  void findsAReaderThatSkipsRepeatsOrSawWhatWasLaterLost() {
    wrote(UNKNOWN, A);
    wrote(UNKNOWN, B);
    wrote(UNKNOWN, C);
    read(A, C);
    assertThat(findings(A, C)).isEmpty();
    assertThat(findings(A, B, C)).containsExactly(Kind.DIVERGENT_READ);
    assertThat(findings(A)).containsExactly(Kind.DIVERGENT_READ);

    read(C);
    assertThat(findings(A, C)).containsExactly(Kind.DIVERGENT_READ);
  }

  @Test
  void anOffsetMayBeLowerOnlyInAnAnswerThatWasAskedForEarlier() {
    long slowQuestion = history.now();
    history.saw("committed", 7, history.now());
    history.saw("committed", 5, slowQuestion);
    history.saw("another", 1, history.now());
    assertThat(findings()).isEmpty();

    history.saw("committed", 6, history.now());
    assertThat(findings()).containsExactly(Kind.OFFSET_WENT_BACK);
  }

  @Test
  void findsARecordThatWasNotCopied() {
    var original = new Entry(new TopicPartition("source", 0), 0, "a");
    wrote(ACKNOWLEDGED, original);
    wrote(UNKNOWN, A);

    assertThat(findings(original, A)).isEmpty();
    assertThat(findings(original)).containsExactly(Kind.NOT_COPIED);
  }

  @Test
  void reportsTheErrorsThatApplicationsSaw() {
    history.errors.add("fenced");

    assertThat(findings()).containsExactly(Kind.CLIENT_ERROR);
  }

  private static Entry at(long offset, String value) {
    return new Entry(new TopicPartition("topic", 0), offset, value);
  }

  private void wrote(Outcome outcome, Entry... entries) {
    history.writes.add(new Write("writer", List.of(entries), outcome));
  }

  private void read(Entry... entries) {
    List.of(entries).forEach(entry -> history.reads.add(new Read("reader", entry)));
  }

  private List<Kind> findings(Entry... contents) {
    return Checker.check(history, List.of(contents), "source", "topic").stream()
        .map(Violation::kind)
        .toList();
  }
}
