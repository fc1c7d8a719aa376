package dev.freshet.server.runtime;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.function.Predicate;

/** A regular expression that a client sent, in RE2's syntax, which matches in linear time. */
public final class ClientPattern {
  /** RE2/J writes counted repeats out with no limit of its own, and recurses over the result. */
  private static final int MAX_SIZE = 5000;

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
      size = repeats.group(1).isEmpty() ? size + times : size * times;
    }
    return size + expression.length() - counted;
  }
}
