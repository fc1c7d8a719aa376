package dev.freshet.server.cli.tools;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A tool's command line. The tool's help text declares the flags, so the two cannot differ: a line
 * starts with {@code --name}, then perhaps {@code VALUE}, {@code VALUE...} if the flag may be
 * repeated, or {@code [VALUE]} if the value may be left out.
 */
final class Flags {
  private static final Pattern DECLARATION =
      Pattern.compile("^ *(--[a-z.-]+) ?(\\S*)", Pattern.MULTILINE);

  private final Map<String, List<String>> given = new HashMap<>();

  Flags(String help, List<String> words) throws Misuse {
    this(help, words, null);
  }

  /** Adds the words that belong to no flag to {@code operands}; all after {@code --} do. */
  Flags(String help, List<String> words, @Nullable List<String> operands) throws Misuse {
    Map<String, String> declared = new HashMap<>();
    DECLARATION.matcher(help).results().forEach(flag -> declared.put(flag.group(1), flag.group(2)));
    Deque<String> rest = new ArrayDeque<>(words);
    while (!rest.isEmpty()) {
      if (operands != null && rest.element().equals("--")) {
        rest.stream().skip(1).forEach(operands::add);
        break;
      }
      if (operands != null && !rest.element().startsWith("-")) {
        operands.add(rest.remove());
        continue;
      }
      String[] nameAndValue = rest.remove().split("=", 2);
      String name = nameAndValue[0];
      String shape = declared.get(name);
      if (shape == null) {
        throw new Misuse(
            name.startsWith("-")
                ? "Freshet's version of this tool has no option " + name + "."
                : "'" + name + "' is neither an option nor the value of one.");
      }
      List<String> values = given.computeIfAbsent(name, unused -> new ArrayList<>());
      if (!values.isEmpty() && !shape.endsWith("...")) {
        throw new Misuse(name + " is given twice.");
      }
      if (nameAndValue.length == 2) {
        if (shape.isEmpty()) {
          throw new Misuse(name + " takes no value.");
        }
        values.add(nameAndValue[1]);
      } else if (!shape.isEmpty() && !rest.isEmpty() && !rest.element().startsWith("--")) {
        values.add(rest.remove());
      } else if (!shape.isEmpty() && !shape.startsWith("[")) {
        throw new Misuse(name + " needs a value.");
      }
    }
  }

  boolean has(String name) {
    return given.containsKey(name);
  }

  List<String> all(String name) {
    return given.getOrDefault(name, List.of());
  }

  String text(String name, String otherwise) {
    return all(name).isEmpty() ? otherwise : all(name).get(0);
  }

  String required(String name) throws Misuse {
    if (!has(name)) {
      throw new Misuse(name + " is needed.");
    }
    return text(name, "");
  }

  long number(String name, long min, long max, long otherwise) throws Misuse {
    return has(name) ? toNumber(name, required(name), min, max) : otherwise;
  }

  static long toNumber(String name, String text, long min, long max) throws Misuse {
    var complaint = name + " must be from " + min + " to " + max + ", not '" + text + "'.";
    try {
      long value = Long.parseLong(text.strip());
      if (value < min || value > max) {
        throw new Misuse(complaint);
      }
      return value;
    } catch (NumberFormatException e) {
      throw new Misuse(complaint);
    }
  }

  /** The {@code KEY=VALUE} pairs of these flags, in order. */
  Map<String, String> pairs(String... names) throws Misuse {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (String name : names) {
      for (String pair : all(name)) {
        int equals = pair.indexOf('=');
        if (equals < 1) {
          throw new Misuse(name + " needs KEY=VALUE.");
        }
        pairs.put(pair.substring(0, equals).strip(), pair.substring(equals + 1));
      }
    }
    return pairs;
  }

  /** As in Kafka's tools, a comma parts alternatives. */
  Predicate<String> pattern(String name) throws Misuse {
    try {
      return Pattern.compile(required(name).strip().replace(',', '|').replace(" ", ""))
          .asMatchPredicate();
    } catch (IllegalArgumentException e) {
      throw new Misuse(name + " is not a regular expression: '" + required(name) + "'.");
    }
  }

  /** The one of these flags that was given. */
  String oneOf(String... names) throws Misuse {
    List<String> present = Stream.of(names).filter(this::has).toList();
    if (present.size() != 1) {
      throw new Misuse("Give exactly one of " + String.join(", ", names) + ".");
    }
    return present.get(0);
  }

  /** Refuses flags that would have no effect beside {@code context}. */
  void forbid(String context, String... names) throws Misuse {
    for (String name : names) {
      if (has(name)) {
        throw new Misuse(name + " cannot be used with " + context + ".");
      }
    }
  }
}
