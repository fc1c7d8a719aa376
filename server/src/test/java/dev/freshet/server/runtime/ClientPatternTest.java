package dev.freshet.server.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.UUID;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class ClientPatternTest {
  @Test
  void matchesWholeTexts() {
    Predicate<String> uuid = ClientPattern.compile("app-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

    assertThat(uuid).accepts("app-" + new UUID(1, 2)).rejects("app-" + new UUID(1, 2) + "0", "");
  }

  @Test
  void theDeepestThatIsAcceptedFitsAStackOfOneMebibyte() throws Exception {
    var deepest =
        new FutureTask<>(
            () -> {
              for (int depth = 2000; ; depth -= 10) {
                try {
                  return ClientPattern.compile("(".repeat(depth) + "a" + ")*".repeat(depth))
                      .test("a");
                } catch (IllegalArgumentException tooLong) {
                  assertThat(tooLong).hasMessageContaining("longer than");
                }
              }
            });

    new Thread(null, deepest, "small-stack", 1 << 20).start();

    assertThat(deepest.get()).isTrue();
  }

  @Test
  void doesNotBacktrack() {
    assertThat(ClientPattern.compile("(a*)*b")).rejects("a".repeat(30_000));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(open",
        "((a{1000}){1000}){1000}",
        "a{1000}\\Q\\E{1000}",
        "(a{0,999}){999,}",
        "a{0,1000}",
        "a{99999999999999999999}"
      })
  void refusesWhatIsMalformedOrHuge(String expression) {
    assertThatThrownBy(() -> ClientPattern.compile(expression))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"(?i)ᲀ", "(?si:\\x{1c88})", "(?i)[a-中]"})
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void refusesWhatWouldNeverCompile(String expression) {
    assertThatThrownBy(() -> ClientPattern.compile(expression)).hasMessageContaining("flag i");
  }

  @Test
  void ignoresCaseElsewhereAndTakesAnyCharacterWithoutThat() {
    assertThat(ClientPattern.compile("(?i)orders-в")).accepts("ORDERS-В");
    assertThat(ClientPattern.compile("ᲀ\\x{4e2d}")).accepts("ᲀ中");
  }
}
