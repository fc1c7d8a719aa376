package dev.freshet.server.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.UUID;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class ClientPatternTest {
  @Test
  void matchesWholeTexts() {
    Predicate<String> uuid = ClientPattern.compile("app-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

    assertThat(uuid).accepts("app-" + new UUID(1, 2)).rejects("app-" + new UUID(1, 2) + "0", "");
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
        "a{99999999999999999999}"
      })
  void refusesWhatIsMalformedOrHuge(String expression) {
    assertThatThrownBy(() -> ClientPattern.compile(expression))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
