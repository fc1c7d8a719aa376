package dev.freshet.server.console.ask;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.advice.KeySource;
import dev.freshet.server.controls.GroupReport;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

final class LettersTest {
  private static final long LARGE = Long.MAX_VALUE - 1;

  static Stream<Object> questionsAndAnswers() {
    var member =
        new GroupReport.Member(
            "m", null, "\"é\"", "/::1", List.of("t"), Map.of("t", List.of(0, 1)));
    var group =
        new Survey.GroupFacts(
            new GroupReport("g", "classic", "Stable", "range", List.of(member)),
            true,
            List.of(new Survey.Commit("t", 1, LARGE, 2)));
    var field = new ShownRecord.Field("AA==", 1);
    var headers = List.of(new ShownRecord.Header(field, null));
    return Stream.of(
        new Survey(1),
        new Survey.Answer(
            1,
            List.of(new Survey.Folder(2, 3)),
            List.of(new Survey.LogFacts("id", 1, 2, 3, 4, 5, 6, 7)),
            List.of("t-0"),
            List.of(group),
            true),
        new ListSegments("id", 1, 2),
        new ListSegments.Answer(1, List.of(new ListSegments.Entry(2, 3, 4, -1))),
        new ReadRecords(
            "id", List.of(new ReadRecords.Range(1, 2, LARGE, -1)), true, null, "x", 3, 4),
        new ReadRecords.Answer(
            List.of(new ShownRecord(1, 2, 3, "open", null, field, headers, 1)),
            List.of(new ReadRecords.Rest(1, 2, 3, 4)),
            5,
            6),
        new ListExtents("id", List.of(1, 2)),
        new ListExtents.Answer(List.of(new KeySource.Extent(1, 2))),
        new ReadKeys("id", List.of(new KeySource.Span(1, 2, 3, 4, 5))),
        new ReadKeys.Answer(List.of(new ReadKeys.Keys(1, Arrays.asList(null, "", "AA=="), 2, 3))));
  }

  @ParameterizedTest
  @MethodSource("questionsAndAnswers")
  void eachArrivesAsItWasSent(Object sent) {
    assertThat(Letters.<Object>read(sent.getClass(), ByteBuffer.wrap(Letters.write(sent))))
        .isEqualTo(sent);
  }
}
