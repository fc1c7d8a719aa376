package dev.freshet.server.cli.tools;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table whose columns are as wide as their widest cell. */
final class Columns {
  private static final int MIN_WIDTH = 15;

  private final List<List<String>> rows = new ArrayList<>();
  private final Set<Integer> hidden = new HashSet<>();

  /** The titles have commas between them. */
  Columns(String titles) {
    rows.add(List.of(titles.split(",", 0)));
  }

  Columns hideUnless(boolean shown, String... titles) {
    if (!shown) {
      Stream.of(titles).map(rows.get(0)::indexOf).forEach(hidden::add);
    }
    return this;
  }

  /** A cell that is null or empty shows as a hyphen. */
  void add(@Nullable Object... cells) {
    rows.add(
        Stream.of(cells)
            .map(cell -> Terminal.oneLine(Objects.toString(cell, "")))
            .map(text -> text.isEmpty() ? "-" : text)
            .toList());
  }

  void print(PrintStream out) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      Arrays.setAll(widths, i -> Math.max(Math.max(MIN_WIDTH, widths[i]), row.get(i).length()));
    }
    for (List<String> row : rows) {
      var line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        if (!hidden.contains(i)) {
          line.append(row.get(i)).append(" ".repeat(widths[i] + 1 - row.get(i).length()));
        }
      }
      out.println(line.toString().stripTrailing());
    }
  }
}
