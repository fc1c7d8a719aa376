package dev.freshet.server.runtime;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.function.Predicate;

/** A regular expression that a client sent, in RE2's syntax, which matches in linear time. */
public final class ClientPattern {
  /**
   * RE2/J writes counted repeats out with no limit of its own, and recurses over the result. This
   * much fits a stack of 1 MiB, the default on x86-64.
   */
  private static final int MAX_SIZE = 2000;

  private ClientPattern() {}

  /**
   * Returns a test of whether the whole of a text matches.
   *
   * @throws IllegalArgumentException if the expression is malformed or too large
   */
  public static Predicate<String> compile(String expression) {
    if (expression.length() > MAX_SIZE || expandedSize(expression) > MAX_SIZE) {
      throw new IllegalArgumentException(
          "With its counted repeats written out, it may be longer than "
              + MAX_SIZE
              + " characters");
    }
    if (mayFoldForever(expression)) {
      throw new IllegalArgumentException(
          "With the flag i, it may have neither characters from U+1C80 up nor \\x{...}");
    }
    try {
      return Pattern.compile(expression)::matches;
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException(e.getDescription(), e);
    }
  }

  /**
   * An upper bound: a repeat that follows a group or a quotation may cover all that came before.
   */
  public static double expandedSize(String expression) {
    double size = 0;
    int counted = 0;
    var repeats = Pattern.compile("([)E]?)\\{(?:\\d+,)?(\\d+),?\\}").matcher(expression);
    while (repeats.find()) {
      size += repeats.end() - counted;
      counted = repeats.end();
      double times = Math.max(1, Double.parseDouble(repeats.group(2)));
      int each = repeats.group().contains(",") ? 2 : 1; // An optional copy has its question mark.
      size = repeats.group(1).isEmpty() ? size + each * times : size * times;
    }
    return size + expression.length() - counted;
  }

  /** RE2/J never finishes folding the case of U+1C80 to U+1C88, alone or inside a range. */
  private static boolean mayFoldForever(String expression) {
    return (expression.contains("\\x{") || expression.chars().anyMatch(unit -> unit >= 0x1C80))
        && Pattern.compile("\\(\\?[msU]*i").matcher(expression).find();
  }
}
