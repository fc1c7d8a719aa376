package dev.freshet.server.cli.tools;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code KEY=VALUE} settings of a tool's client, reader or formatter. Each is taken once. */
final class Options {
  private final Map<String, String> rest;

  Options(Map<String, String> settings) {
    rest = new TreeMap<>(settings);
  }

  String take(String key, String otherwise) {
    return Objects.requireNonNullElse(rest.remove(key), otherwise);
  }

  @Nullable String takeIfSet(String key) {
    return rest.remove(key);
  }

  boolean takeBoolean(String key, boolean otherwise) throws Misuse {
    return choice(key, take(key, String.valueOf(otherwise)), "true", "false").equals("true");
  }

  static String choice(String name, String text, String... allowed) throws Misuse {
    String value = text.strip().toLowerCase(Locale.ROOT);
    if (!List.of(allowed).contains(value)) {
      throw new Misuse(
          name + " must be one of " + String.join(", ", allowed) + ", not '" + text + "'.");
    }
    return value;
  }

  /** Takes all the settings whose keys start in one of these ways. */
  Map<String, String> takeAll(String... prefixes) {
    Map<String, String> taken = new TreeMap<>(rest);
    taken.keySet().removeIf(key -> Stream.of(prefixes).noneMatch(key::startsWith));
    rest.keySet().removeAll(taken.keySet());
    return taken;
  }

  Set<String> untaken() {
    return rest.keySet();
  }

  static void refuse(Collection<String> keys) throws Misuse {
    if (!keys.isEmpty()) {
      throw new Misuse(
          "Freshet's version of this tool has no property " + String.join(", ", keys) + ".");
    }
  }
}
