package dev.freshet.server.advice;

import dev.freshet.server.advice.Report.KeyUse;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** The figures and lists in findings. */
final class Wording {
  private Wording() {}

  static String percent(double share) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * share);
  }

  static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  static String quoted(String key) {
    return '"' + key + '"';
  }

  static <T> String list(List<T> items, Function<T, String> text) {
    return String.join(", ", items.stream().map(text).toList());
  }

  static String shares(List<KeyUse> keys) {
    return list(keys, use -> quoted(use.key()) + " (" + percent(use.share()) + ")");
  }
}
