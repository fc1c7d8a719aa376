package dev.freshet.server.config;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The value type of a topic's two lists of throttled replicas. */
final class ThrottledReplicas extends ValueType<List<String>> {
  ThrottledReplicas() {
    super(Kind.LIST);
  }

  @Override
  public String expected() {
    return "a comma-separated list of partition:broker pairs, or *";
  }

  @Override
  @Nullable List<String> read(String text) {
    if (text.equals("*")) {
      return List.of(text);
    }
    var pairs = new ArrayList<String>();
    for (String part : text.split(",", -1)) {
      String pair = part.strip();
      if (pair.isEmpty()) {
        continue;
      }
      if (!pair.matches("[0-9]+:[0-9]+")) {
        return null;
      }
      pairs.add(pair);
    }
    return List.copyOf(pairs);
  }
}
