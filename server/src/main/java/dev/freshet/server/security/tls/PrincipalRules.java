package dev.freshet.server.security.tls;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * The rules of ssl.principal.mapping.rules, which turn a certificate's subject into a user name.
 */
final class PrincipalRules {
  private static final String PART = "((?:\\\\.|[^\\\\/])*+)";
  private static final Pattern RULE =
      Pattern.compile("\\G\\s*(?:DEFAULT|RULE:" + PART + "/" + PART + "/([LU]?))\\s*(?:,\\s*|$)");
  private static final Pattern ESCAPE_OR_GROUP = Pattern.compile("\\\\.|\\$(\\d)?");

  private record Rule(Pattern subject, String replacement, String letterCase) {}

  private final List<Rule> rules = new ArrayList<>();

  /** Throws an {@code IllegalArgumentException} whose message says how to mend the text. */
  PrincipalRules(String text) {
    String all = text.isEmpty() ? "DEFAULT" : text;
    Matcher rule = RULE.matcher(all);
    int end = 0;
    for (; rule.find(); end = rule.end()) {
      rules.add(
          rule.group(1) == null
              ? compile("(?s)^.*$", "$0", "")
              : compile(rule.group(1), rule.group(2), rule.group(3)));
    }
    if (end < all.length()) {
      throw new IllegalArgumentException(
          "write each rule as DEFAULT or RULE:pattern/replacement/, which L or U may follow");
    }
  }

  private static Rule compile(String expression, String replacement, String letterCase) {
    Pattern subject;
    try {
      subject = Pattern.compile(expression);
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException("mend the pattern of a rule: " + e.getDescription(), e);
    }
    if (replacement.contains("${")) {
      throw new IllegalArgumentException("name the groups in a replacement by number, as $1");
    }
    // A dollar sign that names no group stands for itself.
    int groups = subject.matcher("").groupCount();
    String safe =
        ESCAPE_OR_GROUP
            .matcher(replacement)
            .replaceAll(
                found -> {
                  boolean literal =
                      found.group(1) == null
                          ? found.group().equals("$")
                          : Integer.parseInt(found.group(1)) > groups;
                  return Matcher.quoteReplacement((literal ? "\\" : "") + found.group());
                });
    return new Rule(subject, safe, letterCase);
  }

  /** The name that the first matching rule gives; null if none matches. */
  @Nullable String userOf(String subject) {
    for (Rule rule : rules) {
      Matcher match = rule.subject().matcher(subject);
      if (match.matches()) {
        var replaced = new StringBuilder();
        String user =
            match.appendReplacement(replaced, rule.replacement()).appendTail(replaced).toString();
        return switch (rule.letterCase()) {
          case "L" -> user.toLowerCase(Locale.ROOT);
          case "U" -> user.toUpperCase(Locale.ROOT);
          default -> user;
        };
      }
    }
    return null;
  }
}
