package dev.freshet.server.console;

import dev.freshet.server.http.HttpException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An offset for each partition, as text that a client hands back. Unknown ones are left empty. */
final class Cursor {
  private static final int RADIX = 36;
  private static final Pattern OFFSET = Pattern.compile("[0-9a-z]{0,12}");

  private Cursor() {}

  static String of(Map<Integer, Long> offsets, int partitions) {
    return IntStream.range(0, partitions)
        .mapToObj(offsets::get)
        .map(offset -> offset == null ? "" : Long.toString(offset, RADIX))
        .collect(Collectors.joining(","));
  }

  static Map<Integer, Long> parse(@Nullable String text) {
    Map<Integer, Long> offsets = new HashMap<>();
    String[] parts = text == null ? new String[0] : text.split(",", -1);
    for (int index = 0; index < parts.length; index++) {
      if (!OFFSET.matcher(parts[index]).matches()) {
        throw HttpException.badRequest("The cursor is not one that an earlier answer gave.");
      }
      if (!parts[index].isEmpty()) {
        offsets.put(index, Long.parseLong(parts[index], RADIX));
      }
    }
    return offsets;
  }
}
